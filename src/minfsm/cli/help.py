"""Help pages with their options in groups."""

import click

_GROUPS = {
    "Questions to answer": "max-states noise holdout complete all max-machines proof",
    "Reading traces": "kind format moore-output encoding",
    "Reading tables and waveforms": (
        "trace input output order date-order clock edge reset reset-level"
    ),
    "Engines": "engine jobs scheduler seed setup generations set fitness-plot",
}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        title_of = {f"--{name}": title for title in _GROUPS for name in _GROUPS[title].split()}
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in ["Options", *_GROUPS]}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections[title_of.get(parameter.opts[0], "Options")].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
