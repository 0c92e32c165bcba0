import { flameView } from "partitur/flame/flame.js";
import { startShell } from "partitur/shell/shell.js";
import { treesView } from "partitur/trees/trees.js";

// In the order of their tabs.
startShell([treesView, flameView]);
