"""Print the script that completes commands, flags and paths in your shell.

bash: recover completion bash > ~/.recover.bash, and add `source ~/.recover.bash` to ~/.bashrc
zsh:  recover completion zsh > ~/.zfunc/_recover, with ~/.zfunc in $fpath
fish: recover completion fish > ~/.config/fish/completions/recover.fish
"""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from recovery.cli.command import command
from recovery.cli.group import COMPLETION_VARIABLE, GROUP, PROGRAM
from recovery.cli.output import DONE, print_json, print_text

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@command(__doc__, uses_store=False)
@click.argument("shell", type=click.Choice(_SHELLS), help="the shell to write it for")
def run(shell: str, as_json: bool) -> int:
    script = _SHELLS[shell](GROUP, {}, PROGRAM, COMPLETION_VARIABLE).source()
    if as_json:
        print_json({"shell": shell, "script": script})
    else:
        print_text(script)
    return DONE
