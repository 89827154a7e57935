"""The works that the notebooks cite, formatted as citations, reference entries and BibTeX."""

from functools import cache

import yaml

from analysis_lib.resources import NOTEBOOK_DIRECTORY


@cache
def load_bibliography() -> dict[str, dict[str, str]]:
    """Return each work's BibTeX fields, by citation key."""
    return yaml.load((NOTEBOOK_DIRECTORY / "references.yaml").read_text(encoding="utf-8"), yaml.CBaseLoader)


def format_citation(key: str) -> str:
    """Return an author-year citation, such as "Horn 1965" or "Hubert et al. 2005"."""
    work = load_bibliography()[key]
    surnames = [author.partition(",")[0] for author in work["author"].split(" and ")]
    if len(surnames) > 2 or "others" in surnames:
        return f"{surnames[0]} et al. {work['year']}"
    return f"{' and '.join(surnames)} {work['year']}"


def format_reference(key: str) -> str:
    """Return the work's entry in a list of references."""
    work = load_bibliography()[key]

    def format_field(template: str, field: str) -> str:
        return template.format(work[field]) if field in work else ""

    *leading_authors, last_author = work.get("author", "").split(" and ")
    parts = [
        ", ".join([*leading_authors, f"and {last_author}"]) if leading_authors else last_author,
        format_field(" ({}).", "year"),
        f" {work['title']}{format_field(', {} edition', 'edition')}.",
        format_field(" {}", "journal"),
        format_field(" {}", "volume"),
        format_field("({})", "number"),
        format_field(", {}", "pages"),
        "." if "journal" in work else "",
        format_field(" {}.", "publisher"),
        format_field(" doi:{}.", "doi"),
        format_field(" {}.", "note"),
    ]
    return "".join(parts).lstrip()


def format_bibtex_entry(key: str) -> str:
    """Return the work as an entry of a .bib file."""
    work = load_bibliography()[key]
    fields = work | {"title": f"{{{work['title']}}}"}  # Braces stop a style from changing the case.
    if "author" not in work:
        fields["key"] = work["title"]  # BibTeX sorts by `key` when there is no author.
    entry_type = "article" if "journal" in work else "book" if "publisher" in work else "misc"
    body = "".join(f"  {field} = {{{value.replace('–', '--')}}},\n" for field, value in fields.items())
    return f"@{entry_type}{{{key},\n{body}}}\n"
