/* Whole instructions. */
#pragma once

#define NO_OPERATION 0xd503201fU
#define LANDING_PAD 0xd503245fU /* bti c */
#define RETURN 0xd65f03c0U
#define JUMP_TO_X17 0xd61f0220U
#define SYSTEM_CALL 0xd4000001U
#define SELECT_SIGNAL_RETURN 0xd2801168U /* mov x8, SYS_rt_sigreturn */
