/* Process-wide handling of signals and allocation failures, which the library must not set up. */
#pragma once

#include <higman/higman.h>

void set_up_process(void);

/* Makes SIGINT cancel the next command of `shell`. With NULL, SIGINT is ignored. */
void route_interrupts(HigmanShell *shell);

/* Exits without waiting for the solvers that are still being released. */
_Noreturn void exit_process(HigmanStatus status);
