"""No option is accepted and then ignored: not a repeated one, an empty one, or one that has no effect beside others."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


def given(context: typer.Context) -> dict[str, str]:
    """The options on the command line: each one's flag, with the name of its parameter."""
    options = (each for each in context.command.params if each.param_type_name == "option")
    sources = ((each, context.get_parameter_source(each.name or "")) for each in options)
    return {each.opts[0]: each.name or "" for each, source in sources if source and source.name == "COMMANDLINE"}


def refuse(context: typer.Context, flags: str, when: str) -> None:
    """Stop if any of these flags, parted by spaces, was given. `when` ends the sentence "... has no effect"."""
    for flag in flags.split():
        if flag in given(context):
            context.fail(f"{flag} has no effect {when}")


def _check_values(context: typer.Context, arguments: list[str]) -> None:
    # The parser keeps only an option's last value, but lists the option each time that it comes.
    values, _, order = context.command.make_parser(context).parse_args(list(arguments))
    met: list[Any] = [each for each in order if each.param_type_name == "option"]
    for option in dict.fromkeys(met):
        one_value = bool(option.secondary_opts) if option.is_flag else not option.multiple
        if one_value and met.count(option) > 1:
            context.fail(f"{' or '.join([option.opts[0], *option.secondary_opts])} may be given only once")
        # As from a variable that is not set. Taken for "not given", --token "" would act as the operator.
        if "" in (values[option.name] if option.multiple else [values[option.name]]):
            context.fail(f"{option.opts[0]} is empty")


def _check_inherited(context: typer.Context, parent: Any) -> None:
    """Options may also stand before a subcommand's name."""
    own = {each.name for each in context.command.params}
    for flag, name in given(parent).items():
        if name not in own:
            context.fail(f"{flag} has no effect with {context.info_name}")
        if flag in given(context):
            context.fail(f"{flag} may be given only once")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_values(ctx, args)
        rest = super().parse_args(ctx, args)
        if ctx.parent:
            _check_inherited(ctx, ctx.parent)
        return rest


class CommandGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_values(ctx, args)
        return super().parse_args(ctx, args)


class App(typer.Typer):
    def command(self, name: str | None = None, **options: Any) -> Any:
        return super().command(name, cls=Command, **options)
