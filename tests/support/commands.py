"""The `coverfinder` program, run in this process."""

import json

from click.testing import CliRunner

from coverfinder.commands.main import main


def run(root, *args, env=None, input=None):
    """With `root` as its data folder, or None for the test's own default."""
    environment = {**({"COVERFINDER_DATA": str(root)} if root else {}), **(env or {})}
    return CliRunner().invoke(main, [str(arg) for arg in args], env=environment, input=input, catch_exceptions=False)


def json_lines(root, *args):
    result = run(root, *args, "--json")
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]
