"""Answer the Go side's calls: one JSON list a line, ["module.function", arguments...]."""

import contextlib
import importlib
import json
import sys
import time


def main() -> None:
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        module, attribute = name.split(".")
        with contextlib.redirect_stdout(sys.stderr):
            function = getattr(importlib.import_module(module), attribute)
            start = time.perf_counter()
            result = function(*arguments)
            seconds = time.perf_counter() - start
        print(json.dumps({"seconds": seconds, "result": result}), flush=True)


if __name__ == "__main__":
    main()
