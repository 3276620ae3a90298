#include "cli/process.h"
#include "cli/repl.h"

int main(int argc G_GNUC_UNUSED, char **argv)
{
    set_up_process();
    HigmanShell *shell = higman_shell_new(stdout, stderr);
    route_interrupts(shell);
    HigmanStatus status = higman_shell_main(shell, (const char *const *)argv);
    if (higman_shell_wants_input(shell))
        status = run_repl(shell);
    route_interrupts(NULL);
    higman_shell_free(shell);
    exit_process(status);
}
