"""The commands behind `make synth` and `make route`. Each takes make's settings as NAME=VALUE."""

import sys

from flow import designs, report
from flow.estimate import estimate
from flow.programs import FlowError, Runner
from flow.route import route
from flow.settings import Settings


def synth(settings: Settings) -> None:
    over = []
    for name in [settings.design] if settings.design else designs.NAMES:
        runner = Runner(designs.BUILD / "synth" / name, settings.minutes)
        print(f"{name}, estimated by Yosys (takes minutes; see {runner.folder})", flush=True)
        if not estimate(name, settings.parameters, settings.chip, runner):
            over.append(name)
    if over:
        raise FlowError(
            f"too large or too slow: {', '.join(over)}; "
            "see the rows marked OVER BUDGET above, and try a smaller size"
        )


def place_and_route(settings: Settings) -> None:
    request = settings.request()
    runner = Runner(designs.BUILD / "route" / request.name, settings.minutes)
    print(f"{request.design} (takes minutes; see {runner.folder})", flush=True)
    result, _ = route(request, runner)
    report.judge(result)


COMMANDS = {"synth": synth, "check": Settings.request, "route": place_and_route}

if __name__ == "__main__":
    try:
        COMMANDS[sys.argv[1]](Settings.parse(sys.argv[2:]))
    except (FlowError, OSError) as error:
        sys.exit(f"error: {error}")
