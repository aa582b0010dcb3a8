"""No option is accepted and then ignored."""

import pytest
import typer

from likewire_services.app.cli.main import MODULES, app_of, main
from support.commands import run

NAMES = [name for name in MODULES if name != "encode"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("STATE", "CACHE", "DATA"):
        monkeypatch.setenv(f"LIKEWIRE_{name}", str(tmp_path / name.lower()))
    monkeypatch.delenv("LIKEWIRE_TOKEN", raising=False)


@pytest.mark.parametrize("name", NAMES)
def test_every_command_describes_itself(name):
    assert typer.main.get_command(app_of(name)).help


@pytest.mark.parametrize("name", NAMES)
def test_every_option_of_one_value_is_refused_twice_or_empty(name, capsys):
    top = typer.main.get_command(app_of(name))
    commands = {(name,): top} | {(name, sub): command for sub, command in getattr(top, "commands", {}).items()}
    for words, command in commands.items():
        for option in command.params:
            if option.param_type_name != "option" or option.is_flag:
                continue
            flag = option.opts[0]
            with pytest.raises(SystemExit):
                main([*words, flag, ""])
            assert f"{flag} is empty" in capsys.readouterr().err
            if not option.multiple:
                line = f"{' '.join(words)} {flag} 1 {option.opts[-1]} 2"
                assert f"{flag} may be given only once" in run(line, fails=True).err


@pytest.mark.parametrize(
    "line",
    [
        "encode a -m x --model y",
        "subscribe a --extend --no-extend",
        "dead-letters --token a list --token b",
    ],
)
def test_other_repetitions_are_refused(line):
    assert "may be given only once" in run(line, fails=True).err


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("publish a", "--once"),
        ("publish a", "--every 5"),
        ("publish --feed a --once", "--every 900"),
        ("publish --feed a", "--link b"),
        ("publish a --withdraw", "--titles"),
        ("publish a --withdraw", "--deny b"),
        ("publish a --send-text", "--thin"),
        ("subscribe a", "--from de"),
        ("subscribe --query a", "--dictionary b"),
        ("watch a", "--titles"),
        ("watch a", "--transfers 3"),
        ("watch a --once", "--interval 5"),
        ("watch a --share a --transfers 0", "--speed 1k"),
        ("watch a --dry-run", "--backfill"),
        ("watch a --dry-run --local", "--strictness many"),
        ("fetch a", "--source b"),
        ("train a -o b", "--wordnet-distance 2"),
        ("maintain a", "--wordnet-distance 2"),
        ("extract a", "--sentences 2"),
        ("extract a --method sentences", "--words 2"),
        ("extract a --method words --network b", "--target lead"),
        ("extract a --method words --train b", "--words 2"),
        ("label a --wikipedia b -o c.csv", "--categories 2"),
        ("counts a -o b --add", "--language de"),
        ("counts a -o b --totals c", "--min-documents 2"),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(line, option):
    assert f"{option.split()[0]} has no effect" in run(f"{line} {option}", fails=True).err


def test_an_option_before_a_subcommand_that_lacks_it_is_refused():
    assert "--json has no effect with discard" in run("dead-letters --json discard --all", fails=True).err
