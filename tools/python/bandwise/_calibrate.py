"""From a camera's raw capture to spectra that are ready to classify."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from numpy.typing import ArrayLike

from ._context import Context, choose
from ._library import CData, lib
from ._options import Struct, check_type
from ._plan import Job, Plan
from ._raster import Raster
from ._record import Record
from ._view import View, spectra

_JOB = Job(lib.bw_calibrator_run, lib.bw_calibrator_result)


class References:
    """A white and a dark capture, for reflectance = (raw - dark) / (white - dark).

    Jobs keep a plan for each such object: reuse it from frame to frame, and make a new one after
    changing its arrays.
    """

    def __init__(self, white: ArrayLike, dark: ArrayLike, column_offset: int | None = None) -> None:
        """`column_offset` is where the capture starts, if the references are wider."""
        self._arguments = white, dark, column_offset
        self._fields = {
            "white": spectra(white),
            "dark": spectra(dark),
            "column_offset": column_offset,
        }

    def _to_c(self) -> dict[str, Any]:
        return self._fields

    def __deepcopy__(self, _: object) -> "References":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return References, self._arguments


@dataclass(frozen=True, kw_only=True)
class Steps:
    """What follows the references, in this order. 0 means none. See docs/calibration.md."""

    saturation: float = 0  # stored values from here up are invalid
    noise_filter: Literal["none", "moving_average", "hysime"] = "none"
    window: int = 0  # of the moving average
    from_wavelength: float = 0  # the bands to keep, by nanometres or counted from 1
    to_wavelength: float = 0
    first_band: int = 0
    last_band: int = 0
    average: int = 0  # into so many bands
    scale: bool = False  # each spectrum to 0..1

    @classmethod
    def helicoid(cls) -> "Steps":
        """A moving average of 5, 440 to 909 nm, 128 bands and scaling."""
        preset = Record(lib.bw_steps_helicoid())
        return cls(**{field.name: getattr(preset, field.name) for field in fields(cls)})

    def _to_c(self) -> dict[str, Any]:
        return vars(self)


def capture_key(view: View, references: References | None) -> tuple[object, ...]:
    """A capture's place on the ground may decide which columns of the references apply."""
    if references is None:
        return view.key(), None
    check_type(references, References)
    return view.key(), view.georeference


def calibrate(
    capture: ArrayLike,
    references: References | None = None,
    steps: Steps | None = None,
    *,
    context: Context | None = None,
) -> Raster:
    """Reflectance as float32, with NaN where it is unknown. Its metadata says what was done."""
    view = spectra(capture)

    def make(device: CData) -> Plan:
        check_type(steps or Steps(), Steps)
        lighting = Struct("bw_references", references._to_c() if references else {})
        recipe = Struct("bw_steps", steps._to_c() if steps else {})
        return Plan("bw_calibrator", device, view.pointer, lighting.pointer, recipe.pointer)

    key = "calibrate", capture_key(view, references), references, steps
    return choose(context)._run(_JOB, view, key, make).array()
