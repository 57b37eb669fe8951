"""Tuning, benchmarks and their reports."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from ._context import Context, choose
from ._devices import DeviceChoice, device_text, start_drivers
from ._files import outputs
from ._library import CData, FileName, call, encode, ffi, lib, produce, text
from ._options import Struct
from ._progress import Progress, Watcher
from ._record import Record
from ._train import Model
from ._view import spectra


def tune(
    seconds: float | None = None,
    *,
    cube: ArrayLike | None = None,
    model: Model | None = None,
    again: bool = False,
    seed: int | None = None,
    save: bool = True,
    context: Context | None = None,
) -> Record:
    """Finds the fastest variants for the context's later jobs: see docs/tuning.md.

    With `save`, what was found goes in the context's tuning file, even after Ctrl-C.
    """
    context, summary = choose(context), ffi.new("bw_tune_summary *")
    view = None if cube is None else spectra(cube)
    fields = {"seconds": seconds, "again": again, "seed": seed, "cube": view, "model": model}
    struct = Struct("bw_tune_options", fields)

    def work(device: CData) -> None:
        try:
            call(lib.bw_tune, device, struct.pointer, summary)
        finally:
            if save and lib.bw_tuning_path(device):
                call(lib.bw_tuning_save, device)

    with context._lock:
        context.forget_plans()
        context._work(work)
    return Record(summary)


class Benchmark(Record):
    """One machine's results, with the fields of bench.h."""

    machine: Record
    devices: list[Record]
    cases: list[Record]
    omissions: list[Record]

    @classmethod
    def load(cls, path: FileName) -> "Benchmark":
        return cls(produce("bw_bench_results", lib.bw_bench_results_read, encode(path)))

    def save(self, path: FileName) -> None:
        """Writes CSV if the name ends in .csv, and otherwise JSON."""
        call(lib.bw_bench_results_write, encode(path), self._to_c())

    def _to_c(self) -> CData:
        if "_struct" not in vars(self):
            raise TypeError("a copy of a Benchmark has only its figures: use save() and load()")
        return ffi.addressof(self._struct)


def bench(
    *names: str,
    seconds: float | None = None,
    full: bool = False,
    samples: int | None = None,
    seed: int | None = None,
    cube: ArrayLike | None = None,
    model: Model | None = None,
    machine_name: str | None = None,
    device: DeviceChoice = None,
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Benchmark:
    """Time, energy and memory of the named jobs and operations, or of all: see docs/bench.md."""
    start_drivers()
    watcher = Watcher(progress)
    fields = {
        "names": names or None,
        "name_count": len(names),
        "seconds": seconds,
        "full": full,
        "samples": samples,
        "seed": seed,
        "cube": None if cube is None else spectra(cube),
        "model": model,
        "machine_name": machine_name,
        "context": {"device": device_text(device), "threads": threads, **watcher.options},
    }
    struct = Struct("bw_bench_options", fields)
    try:
        return Benchmark(produce("bw_bench_results", lib.bw_bench, struct.pointer))
    finally:
        watcher.finish()


def report(
    benchmarks: Sequence[Benchmark | FileName],
    path: FileName | None = None,
    *,
    export: FileName | None = None,
    title: str | None = None,
    labels: Sequence[str] = (),
    predict: Sequence[int] = (),
    separate: bool = False,
    gnuplot: FileName | None = None,
) -> Record:
    """One page on any number of machines, as `html` and in `path`: see docs/report.md.

    The folder `export` gets its figures and tables. `predict` lists numbers of items, such as
    pixels, for `predictions`.
    """
    if isinstance(benchmarks, str | os.PathLike | Benchmark):
        raise TypeError("expected a list of benchmarks or of their files")
    if export is not None and path is None:
        raise TypeError("`export` needs a `path` for the page")
    loaded = [each if isinstance(each, Benchmark) else Benchmark.load(each) for each in benchmarks]
    titles = (each.machine.name if isinstance(each, Benchmark) else each for each in benchmarks)
    names = [text(each) for each in titles]
    fields = {
        "title": title,
        "separate": separate,
        "labels": labels or None,
        "label_count": len(labels),
        "sizes": predict,
        "size_count": len(predict),
        "gnuplot": gnuplot,
    }
    struct = Struct("bw_bench_report_options", fields)
    results = [each._to_c()[0] for each in loaded]
    page = produce(
        "bw_bench_report", lib.bw_bench_report_create, results, names, len(names), struct.pointer
    )
    if path is not None:
        if export is not None:
            Path(export).mkdir(exist_ok=True)
        folder = ffi.NULL if export is None else encode(export)
        with outputs(each for each in benchmarks if not isinstance(each, Benchmark)) as files:
            call(lib.bw_outputs_write_bench_report, files, encode(path), folder, page)
    return Record(page)
