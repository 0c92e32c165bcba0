/* The subcommands. Each gets its own name as argv[0] and returns the exit status. */
#pragma once

int instrument_command(int argc, char **argv);
int wrapper_command(int argc, char **argv);
int config_command(int argc, char **argv);
int scalasca_command(int argc, char **argv);
int run_command(int argc, char **argv);
int scan_command(int argc, char **argv);
int score_command(int argc, char **argv);
int analyze_command(int argc, char **argv);
int report_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int model_command(int argc, char **argv);
int info_command(int argc, char **argv);
int recover_command(int argc, char **argv);
int top_command(int argc, char **argv);
int export_data_command(int argc, char **argv);
int cube_stat_command(int argc, char **argv);
int cube_dump_command(int argc, char **argv);
int cube_calltree_command(int argc, char **argv);
int cube_diff_command(int argc, char **argv);
int cube_merge_command(int argc, char **argv);
int cube_mean_command(int argc, char **argv);
int cube_cut_command(int argc, char **argv);
