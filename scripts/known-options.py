#!/usr/bin/env python3
"""Writes the options of some series of Flink to stdout, for harness/model/setting/known.txt.

Usage: known-options.py FOLDER SERIES...

FOLDER holds one catalogue for each series, such as 1.20.json; scripts/catalogues.sh fills it. Name the newest series first.
Each line has a key, its type, with [] for a list, and its old names.
"""
import json
import pathlib
import re
import sys

# The options of connectors and formats stand in a table's WITH clause, whose values are free text.
TABLE_CLASSES = re.compile(r"\.(connectors?|formats|table\.(factories|catalog))\.")
USERS_KEY = re.compile(r"[a-z][\w-]*[.-][\w.-]+")


def main(folder, all_series):
    lines, taken = [], set()
    for series in all_series:
        options = json.loads((pathlib.Path(folder) / f"{series}.json").read_text())
        for option in sorted(options, key=lambda o: o["deprecated"]):
            is_users = "." in option["key"] and USERS_KEY.fullmatch(option["key"]) and not TABLE_CLASSES.search(option["class"])
            if option["key"] in taken or not is_users:
                continue
            old = [name for name in option["old"] if name not in taken and USERS_KEY.fullmatch(name)]
            taken.update([option["key"], *old])
            lines.append(" ".join([option["key"], option["type"] + ("[]" if option["list"] else ""), *old]))
    print("# Written by scripts/known-options.py from the catalogues of Flink", ", ".join(all_series) + ". Do not edit.")
    print("\n".join(sorted(lines)))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
