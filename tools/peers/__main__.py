"""The command line of tools/peers/run."""

import argparse
import importlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import peers
from peers import CORES
from peers.arrays import LIBRARIES, UnavailableError
from peers.command import Bandwise, CommandError
from peers.race import Track
from peers.results import TABLE_HEADING, Outcome, table_rows
from peers.scene import AXES, BYTE_ORDERS, GUIDES, SAMPLE_TYPES, Scene, Settings
from peers.sweep.design import SIDES, draw_scenes, shrunk

EXIT_SKIPPED = 77


def whole_number(least: int, most: int = sys.maxsize) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        if int(text) > most:
            raise argparse.ArgumentTypeError(f"must be at most {most}")
        return int(text)

    return number


def jobs_of(peer: str) -> dict[str, Callable[[Track], Outcome]]:
    """Imported late, since each peer needs its own packages."""
    module = importlib.import_module("peers.gpu_jobs" if peer in LIBRARIES else "peers.jobs")
    return dict(module.JOBS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tools/peers/run",
        description=peers.__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help="the jobs to run; none means all")
    add("--peer", choices=["cpu", *LIBRARIES], default="cpu", help="what to race")
    add("--rounds", type=whole_number(1), default=3, help="turns that each side takes")
    add("--repeat", type=whole_number(1), default=7, help="runs in each turn")
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--write-scene", type=Path, metavar="FOLDER", help="only write the scene and its model")
    add("--bandwise", type=Path, default=peers.REPOSITORY / "build/bin/bandwise", help="program")
    add("--device", help="passed to bandwise")
    add("--variant", help="passed to bandwise")

    add = parser.add_argument_group("the sweep, which has its own jobs and scenes").add_argument
    add("--sweep", action="store_true", help="run every job on the scenes that --seed draws")
    add("--scenes", type=whole_number(0, len(SIDES) - 1), nargs="+", metavar="N", help="only these")
    add("--most-pixels", type=float, default=float("inf"), metavar="N", help="shrink larger scenes")

    add = parser.add_argument_group("the faces jobs, which time the first of each").add_argument
    add("--photos", type=Path, nargs="+", default=[], metavar="IMAGE", help="your own")
    add("--cascades", type=Path, nargs="+", default=[], metavar="XML", help="likewise")

    add = parser.add_argument_group("the scene").add_argument
    add("--rows", type=whole_number(2), help="height")
    add("--columns", type=whole_number(2), help="width")
    add("--bands", type=whole_number(2, 4096), help="depth")
    add("--classes", type=whole_number(2, 64), help="of the model")
    add("--interleave", choices=AXES, help="in the file and in the peer's memory")
    add("--sample-type", choices=SAMPLE_TYPES, help="likewise")
    add("--byte-order", choices=BYTE_ORDERS, help="likewise")
    add("--guide", choices=GUIDES, help="what the image, and so the KNN filter's guide, is like")
    add("--no-data-share", type=float, metavar="SHARE", help="of the pixels, from 0 to below 1")
    add("-k", "--neighbours", type=whole_number(1, 1024), help="of the KNN filter")
    add("--lambda", dest="spatial_weight", type=float, metavar="WEIGHT", help="of the KNN filter")
    add("--seed", type=whole_number(0), help="of the bands, the view and the noise")
    parser.set_defaults(**asdict(Settings()))

    arguments = parser.parse_args()
    if not 0 <= arguments.no_data_share < 1:
        parser.error("--no-data-share must be from 0 to below 1")
    if not SAMPLE_TYPES[arguments.sample_type].envi_code and arguments.interleave != "bip":
        parser.error(f"ENVI has no {arguments.sample_type}, so its interleave must be bip")
    if arguments.write_scene:
        return arguments
    if arguments.sweep:
        jobs = list(importlib.import_module("peers.sweep.cases").JOBS)
    else:
        jobs = list(jobs_of(arguments.peer))
    if unknown := [job for job in arguments.jobs if job not in jobs]:
        parser.error(f"there is no job {unknown[0]!r}; the jobs are: {', '.join(jobs)}")
    arguments.jobs = arguments.jobs or jobs
    return arguments


def prepare(arguments: argparse.Namespace, settings: Settings, folder: Path) -> Bandwise:
    passed_on = {"device": arguments.device, "variant": arguments.variant}
    options = [f"--{name}={value}" for name, value in passed_on.items() if value]
    return Bandwise(arguments.bandwise.resolve(), options, Scene(settings, folder))


def run_jobs(arguments: argparse.Namespace, settings: Settings) -> Iterator[tuple[str, Outcome]]:
    with TemporaryDirectory(prefix="bandwise-peers-") as folder:
        bandwise = prepare(arguments, settings, Path(folder))
        track = Track(bandwise, arguments.peer, arguments.rounds, arguments.repeat)
        track = replace(track, photos=arguments.photos, cascades=arguments.cascades)
        for job in arguments.jobs:
            yield job, jobs_of(arguments.peer)[job](track)


def run_scene(arguments: argparse.Namespace, settings: Settings) -> bool:
    """Prints each outcome as it comes, or all as JSON, and tells whether every answer agreed."""
    results, agreed = [], True
    if not arguments.json:
        print(f"Scene: {settings}; {CORES} cores\n{TABLE_HEADING}", flush=True)
    for job, outcome in run_jobs(arguments, settings):
        agreed &= all(check.passed for check in outcome.checks)
        results.append({"job": job, "scene": asdict(settings), **outcome.to_json()})
        if not arguments.json:
            print(table_rows(job, outcome), flush=True)
    if arguments.json:
        print(json.dumps({"cores": CORES, "results": results}, indent=2))
    return agreed


def run_sweep(arguments: argparse.Namespace) -> bool:
    from peers.sweep.run import run

    drawn = draw_scenes(arguments.seed)
    numbers = arguments.scenes or range(len(drawn))
    scenes = {number: shrunk(drawn[number], arguments.most_pixels) for number in numbers}
    return run(arguments.jobs, scenes, partial(prepare, arguments), arguments.json)


def main() -> int:
    arguments = parse_arguments()
    settings = Settings(**{each.name: getattr(arguments, each.name) for each in fields(Settings)})
    if arguments.write_scene:
        arguments.write_scene.mkdir(parents=True, exist_ok=True)
        bandwise = prepare(arguments, settings, arguments.write_scene)
        print(*bandwise.scene.cube_arguments, bandwise.model_path, sep="\n")
        return 0
    agreed = run_sweep(arguments) if arguments.sweep else run_scene(arguments, settings)
    return 0 if agreed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UnavailableError as error:
        print(error, file=sys.stderr)
        sys.exit(EXIT_SKIPPED)
    except (CommandError, OSError) as error:
        sys.exit(str(error))
