import { diffView } from "partitur/diff/diff.js";
import { flameView } from "partitur/flame/flame.js";
import { matrixView } from "partitur/matrix/view.js";
import { overviewView } from "partitur/overview/overview.js";
import { scalingView } from "partitur/scaling/scaling.js";
import { startShell } from "partitur/shell/shell.js";
import { sourceView } from "partitur/source/source.js";
import { timelineView } from "partitur/timeline/view.js";
import { treesView } from "partitur/trees/trees.js";

// In the order of their tabs.
startShell([overviewView, treesView, flameView, timelineView, matrixView, sourceView, diffView, scalingView]);
