"""Turns files of claims into a sweep's plan, and its records into a page of verdicts.

doc/papers.md describes the files. reproduce.sh calls this before and after the sweep."""
import argparse
import base64
import configparser
import json
import math
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
FUNCTIONS = {"log": math.log2, "ceil": math.ceil, "comb": math.comb, "factorial": math.factorial,
             "mean": statistics.mean}
KEYWORDS = ("n", "run", "holds", "bounded", "ours", "figure", "note")
MOST_GROWTH = 1.5
VERDICTS = {
    "holds": "true at every size measured",
    "fits": f"an order of growth: the ratio to it is at most {MOST_GROWTH} times as large at the "
            "last size as at the first, which is evidence and no proof",
    "fails": "false as printed, at the marked sizes",
    "not reached": "hopstep's algorithm misses the figure; the paper's is not known, so this "
                   "refutes nothing",
    "error": "a command failed, or its records lack a field",
}
OURS = "The algorithm is hopstep's, not the paper's."
Values = dict[str, Any]


@dataclass
class Claim:
    text: str
    keys: configparser.SectionProxy
    sizes: list[int]
    rows: list[Values] = field(default_factory=list)  # the columns at each size
    wrong: list[int] = field(default_factory=list)  # the sizes at which it is false
    error: str = ""
    number: int = 0  # among all papers' claims
    figure: bytes = b""  # as SVG

    @property
    def verdict(self) -> str:
        if self.error:
            return "error"
        if self.wrong:
            return "not reached" if "ours" in self.keys else "fails"
        return "fits" if "bounded" in self.keys else "holds"

    def lines(self, size: int) -> list[str]:
        return re.sub(r"<(.*?)>", lambda part: str(evaluate(part[1], {"n": size})),
                      self.keys["run"]).splitlines()

    def commands(self, size: int) -> list[str]:
        return [command for line in self.lines(size) for command in expand(line)]


@dataclass
class Paper:
    title: str
    claims: list[Claim]


def evaluate(expression: str, names: Values) -> Any:
    return eval(f"({expression})", {**FUNCTIONS, **names})


def expand(line: str) -> list[str]:
    """As a plan does, but here, since a claim must know which records are its own."""
    braces = re.search(r"\{(?:(\d+)\.\.(\d+)|(.*?))\}", line)
    if not braces:
        return [" ".join(line.split())]
    words = range(int(braces[1]), int(braces[2]) + 1) if braces[1] else braces[3].split(",")
    return [command for word in words
            for command in expand(f"{line[:braces.start()]}{word}{line[braces.end():]}")]


def vet(claim: Claim) -> None:
    """Finds the mistakes that need no run to show."""
    keys = claim.keys
    if not (keys.get("run") and claim.sizes and (keys.get("holds") or keys.get("bounded"))):
        raise ValueError("needs n, run, and holds or bounded")
    if "bounded" in keys and len(claim.sizes) < 2:
        raise ValueError("needs two sizes to show a growth")
    _, colon, curves = (keys.get("figure") or "").rpartition(":")
    if "figure" in keys and not (colon and curves.strip()):
        raise ValueError("needs a label, a colon and values as its figure")
    for name in curves.split() + (keys.get("bounded") or "").split():
        if name not in keys or name in KEYWORDS:
            raise ValueError(f"has no value {name}")
    try:
        for size in claim.sizes:
            claim.commands(size)
    except Exception as error:  # an expression can raise any
        raise ValueError(f"has a bad expression in run: {error}") from error


def read_paper(path: Path, small: bool) -> Paper:
    parser = configparser.ConfigParser(allow_no_value=True, interpolation=None, delimiters="=")
    parser.optionxform = str
    parser.read_string(path.read_text(encoding="utf-8-sig"), str(path))
    paper = Paper(parser.get("paper", "title", fallback=path.stem), [])
    parser.remove_section("paper")
    for text in parser.sections():
        keys = parser[text]
        sizes = (keys.get("n") or "").split("|")[:1 if small else None]
        claim = Claim(text, keys, [int(size) for size in " ".join(sizes).split()])
        try:
            vet(claim)
        except ValueError as error:
            raise ValueError(f"{path}: [{text}] {error}") from error
        paper.claims.append(claim)
    return paper


def fields_of(record: Values, may_fail: bool) -> Values:
    if ("error" in record or record.get("verified") is False) and not may_fail:
        raise ValueError(f"{record['machine']['sweep']['command']}: "
                         f"{record.get('error', 'the answer is wrong')}")
    return {"error": record.get("error", ""),
            **{name: value for group in ("topology", "bounds", "result", "cost")
               for name, value in record.get(group, {}).items()}}


def measure(claim: Claim, size: int, records: dict[str, Values]) -> None:
    """A name stands for a field of the size's record, or for the list of it in several."""
    runs = [fields_of(records[command], "error" in claim.keys) for command in claim.commands(size)]
    names = runs[0] if len(runs) == 1 else {name: [run.get(name) for run in runs]
                                            for name in set().union(*runs)}
    names["n"] = size
    row = {}
    for column, expression in claim.keys.items():
        if column not in KEYWORDS:
            row[column] = names[column] = evaluate(expression or column, names)
    claim.rows.append(row)
    if not evaluate(claim.keys.get("holds", "True"), names):
        claim.wrong.append(size)


def judge(claim: Claim, records: dict[str, Values]) -> None:
    try:
        for size in claim.sizes:
            measure(claim, size, records)
        if any(claim.rows[-1][ratio] > MOST_GROWTH * claim.rows[0][ratio]
               for ratio in claim.keys.get("bounded", "").split()):
            claim.wrong.append(claim.sizes[-1])
    except Exception as error:  # an expression can raise any
        claim.error = f"{type(error).__name__}: {error}"


def draw(claims: list[Claim]) -> None:
    """Has `hopstep report` draw each claim's figure."""
    if not claims:
        return
    with tempfile.TemporaryDirectory() as directory:
        folder, plan = Path(directory), ""
        for number, claim in enumerate(claims):
            label, columns = claim.keys["figure"].rsplit(":", 1)
            (folder / f"{number}.jsonl").write_text("".join(
                json.dumps({"schema": 1, "command": "run", "result": {"value": row[column]},
                            "options": {"n": size, "curve": column.replace("_", " ")}}) + "\n"
                for column in columns.split() for size, row in zip(claim.sizes, claim.rows)))
            plan += (f"report {number}.jsonl --x n --y value --by curve "
                     f"--y-label {shlex.quote(label)} --title ' ' -o {number}.svg\n")
        (folder / "plan").write_text(plan)
        program = os.environ.get("HOPSTEP", "hopstep")
        subprocess.run([os.path.abspath(program) if "/" in program else program, "sweep", "plan",
                        "-o", "done.jsonl"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        for number, claim in enumerate(claims):
            claim.figure = (folder / f"{number}.svg").read_bytes()


def text_of(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return ", ".join(map(text_of, value))
    if isinstance(value, float):
        return str(round(value)) if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)


def badge(verdict: str) -> str:
    return f"<b class='verdict {verdict.replace(' ', '-')}'>{verdict}</b>"


def table_html(claim: Claim) -> str:
    def line(name: str, values: list[Any]) -> str:
        cells = "".join(f"<td{' class=wrong' * (size in claim.wrong)}>{escape(text_of(value))}</td>"
                        for size, value in zip(claim.sizes, values))
        return f"<tr><th scope='row'>{escape(name.replace('_', ' '))}</th>{cells}</tr>"

    lines = [line(column, [row[column] for row in claim.rows]) for column in claim.rows[0]]
    return f"<div class='values'><table>{line('n', claim.sizes)}{''.join(lines)}</table></div>"


def claim_html(claim: Claim) -> str:
    parts = [f"<h3>{badge(claim.verdict)} {escape(claim.text)}</h3>",
             f"<p>{escape(claim.error)}</p>" if claim.error else table_html(claim)]
    if claim.figure:
        parts.append(f"<img alt='a chart of the table' "
                     f"src='data:image/svg+xml;base64,{base64.b64encode(claim.figure).decode()}'>")
    remarks = [claim.keys.get("note"), "ours" in claim.keys and OURS]
    if any(remarks):
        parts.append(f"<p>{escape(' '.join(filter(None, remarks)))}</p>")
    size = claim.sizes[-1]
    lines = [f"hopstep {line}" for line in claim.lines(size)]
    lines[0] += f"  # n = {size}"
    lines += [f"# {key}: {' '.join(claim.keys[key].split())}"
              for key in ("holds", "bounded") if key in claim.keys]
    parts.append(f"<pre>{escape(os.linesep.join(lines))}</pre>")
    return f"<section id='claim{claim.number}'>" + "\n".join(parts) + "</section>"


def legend_html(verdict: str, claims: list[Claim]) -> str:
    """The claims that are not confirmed are few, and are named here."""
    links = "".join(f"<li><a href='#claim{claim.number}'>{escape(claim.text)}</a></li>"
                    for claim in claims if claim.wrong or claim.error)
    return f"<li>{badge(verdict)} {len(claims)}: {VERDICTS[verdict]}<ul>{links}</ul></li>"


def page_html(papers: list[Paper], claims: list[Claim]) -> str:
    draw([claim for claim in claims if "figure" in claim.keys and not claim.error])
    legend = "".join(legend_html(verdict, those) for verdict in VERDICTS
                     if (those := [claim for claim in claims if claim.verdict == verdict]))
    contents = "".join(f"<li><a href='#paper{number}'>{escape(paper.title)}</a></li>"
                       for number, paper in enumerate(papers))
    body = "\n".join(f"<h2 id='paper{number}'>{escape(paper.title)}</h2>\n" +
                     "\n".join(map(claim_html, paper.claims))
                     for number, paper in enumerate(papers))
    return (HERE / "page.html").read_text(encoding="utf-8").replace(
        "<main></main>", f"<main><ul>{legend}</ul><ol>{contents}</ol>\n{body}</main>")


def write_page(papers: list[Paper], claims: list[Claim], source: Path, page: Path) -> int:
    with source.open(encoding="utf-8") as lines:
        records = {record["machine"]["sweep"]["command"]: record
                   for record in map(json.loads, lines)}
    for number, claim in enumerate(claims):
        claim.number = number
        judge(claim, records)
        print(f"{claim.verdict:12}{claim.text}", *filter(None, [claim.error]), sep="\n" + " " * 12)
    page.write_text(page_html(papers, claims), encoding="utf-8")
    print(f"The claims, {len(claims)} in all, are in {page}")
    return any(claim.error for claim in claims)


def main() -> int:
    parser = argparse.ArgumentParser(prog="reproduce.sh")
    parser.add_argument("claims", nargs="*", type=Path, default=sorted(HERE.glob("*.ini")),
                        help="files of claims; by default those of the four papers")
    parser.add_argument("--small", action="store_true", help="only the first few sizes")
    for name in "--plan", "--records", "--page":
        parser.add_argument(name, type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    try:
        papers = [read_paper(path, given.small) for path in given.claims]
        claims = [claim for paper in papers for claim in paper.claims]
        if not given.plan:
            return write_page(papers, claims, given.records, given.page)
        given.plan.write_text("".join(f"{command}\n" for claim in claims for size in claim.sizes
                                      for command in claim.commands(size)), encoding="utf-8")
    except (OSError, ValueError, configparser.Error, subprocess.CalledProcessError) as error:
        parser.exit(2, f"reproduce.sh: error: {error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
