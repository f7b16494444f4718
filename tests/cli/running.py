import json

from click.testing import CliRunner

from wsolstudio.cli.app import app


def command(*arguments, status=0):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def as_json(*arguments):
    return json.loads(command(*arguments, "--json").stdout)


def refusal(*arguments):
    """The one message of a command that fails and prints no result."""
    result = command(*arguments, status=1)
    assert result.stdout == ""
    [_, message] = result.stderr.split("Error: ")
    return message
