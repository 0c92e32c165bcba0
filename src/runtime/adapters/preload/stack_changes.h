/* Calls that are not measured, but that change what the measurement may assume of a thread's stacks. */
#pragma once

void redirect_stack_changes(void);
