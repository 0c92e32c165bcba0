import { startShell } from "partitur/shell/shell.js";

// In the order of their tabs.
startShell([]);
