"""`minfsm diff`."""

import json

import click

from minfsm.analysis.equivalence import Comparison, Witness, diff
from minfsm.cli.machine_options import machine_kind_option
from minfsm.cli.summary import align
from minfsm.core.kinds import Kind
from minfsm.core.wording import show_output, show_symbol
from minfsm.formats.machine_files import read_machine
from minfsm.formats.text import file_name


@click.command(short_help="Find a shortest input that tells two machines apart.")
@click.argument("first", metavar="MACHINE")
@click.argument("second", metavar="MACHINE")
@click.option("--strict", is_flag=True, help="Exit 1 also where only one machine knows.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@machine_kind_option
def command(first: str, second: str, strict: bool, as_json: bool, kind: Kind | None) -> None:
    """Compare two machines on every input sequence.

    \b
    equivalent   the same outputs, and the same unknowns (exit 0)
    different    on some input both know the output, and disagree (exit 1)
    compatible   they never disagree, but one knows more (exit 0, or 1 with --strict)

    \b
    Example:
      minfsm diff specification.kiss2 inferred.json
    """
    comparison = diff(read_machine(first, kind), read_machine(second, kind))
    if as_json:
        click.echo(json.dumps(comparison.to_dict()))
    else:
        click.echo("\n".join(_describe(comparison, file_name(first), file_name(second))))
    if comparison.difference or (strict and not comparison.equivalent):
        raise click.exceptions.Exit(1)


def _describe(comparison: Comparison, first: str, second: str) -> list[str]:
    def shown(witness: Witness) -> list[str]:
        word = " ".join(map(show_symbol, witness.input)) or "(empty)"
        outputs = align(
            [[first, show_output(witness.first)], [second, show_output(witness.second)]]
        )
        return [f"  {word}", "The last output:", *(f"  {line}" for line in outputs)]

    if comparison.difference:
        lines = ["The machines differ. A shortest input:", *shown(comparison.difference)]
    elif comparison.equivalent:
        lines = ["The machines are equivalent."]
    else:
        lines = ["The machines are compatible: they agree wherever both know the output."]
        for name, witness in (
            (first, comparison.only_first_knows),
            (second, comparison.only_second_knows),
        ):
            if witness:
                lines += ["", f"A shortest input on which {name} knows more:", *shown(witness)]
    return [*lines, *comparison.notes]
