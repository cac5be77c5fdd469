"""Answer the Go side's calls: one JSON list a line, ["module.function", arguments...]."""

import contextlib
import importlib
import json
import os
import sys


def main() -> None:
    os.chdir(sys.argv[1])
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        module, function = name.split(".")
        with contextlib.redirect_stdout(sys.stderr):
            result = getattr(importlib.import_module(module), function)(*arguments)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
