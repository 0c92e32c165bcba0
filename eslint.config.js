import js from "@eslint/js";

export default [
    js.configs.recommended,
    {
        rules: {
            "no-undef": "off", // The type checker knows the browser's names.
            eqeqeq: "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
            "max-lines-per-function": ["error", 80],
            "no-restricted-imports": [
                "error",
                {
                    patterns: [
                        { regex: "^\\.", message: 'Inside the page, modules are named "partitur/FOLDER/FILE.js".' },
                    ],
                },
            ],
        },
    },
];
