"""The peak memory of `likewire wikipedia build` on made-up dumps of growing size."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (20_000, 80_000, 240_000)  # articles
# An article.
LINKS = 15
CATEGORIES = 3


def write_dump(path: Path, articles: int) -> None:
    def title(number: int) -> str:
        return f"Word{number % 997} name{number // 997}"

    draw = random.Random(0).randrange
    with path.open("w") as dump:
        dump.write("<mediawiki>")
        for number in range(articles):
            links = [f"[[{title(draw(articles))}]]" for _ in range(LINKS)]
            links += [f"[[Category:Kind {draw(articles // 10)}]]" for _ in range(CATEGORIES)]
            text = " and some prose ".join(links)
            dump.write(f"<page><title>{title(number)}</title><revision><text>{text}</text></revision></page>\n")
        dump.write("</mediawiki>")


def main() -> None:
    print("| Articles | Dump, MB | Index, MB | CPU seconds | Peak memory, MB |\n| --- | --- | --- | --- | --- |")
    for articles in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, "dump.xml")
            index = Path(folder, "index")
            write_dump(dump, articles)
            command = [sys.executable, "-m", "likewire_services", "wikipedia", "build", dump, "-o", index]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as build:
                _, status, used = os.wait4(build.pid, 0)
            if status:
                sys.exit("the build failed")
            figures = [articles, *(each.stat().st_size / 1e6 for each in (dump, index))]
            figures += [used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3]
            print("| " + " | ".join(f"{each:,.0f}" for each in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
