"""When a search holds back. A call that hangs, or ends its process, is too slow to make hundreds of times."""

from dataclasses import dataclass, replace

from lassoproof.properties.diagnosis.checking import Checked
from lassoproof.properties.diagnosis.faults import USUAL
from lassoproof.properties.diagnosis.known import fails_at_once
from lassoproof.properties.judging.findings import is_slow_at_size, lost_process
from lassoproof.properties.settings import Settings

LOST = "the solver hung or its process died"
#: So many crashes or malformed answers in a row, within one batch, mean that the wrapper itself is at fault.
LONGEST_STREAK = 8


@dataclass(frozen=True)
class Brake:
    """A hang ends the search, since each takes the whole time limit.

    A process that dies leaves out the rest of its family, so that other faults can still be found, and so does a hang
    that is a known failure. A second death, or one on an ordinary instance, ends the search.
    """

    left_out: tuple[str, ...] = ()
    stopped: str = ""
    streak: int = 0

    def admits(self, family: str) -> bool:
        return not self.stopped and family not in self.left_out

    def after(self, checked: Checked, settings: Settings) -> "Brake":
        examples = [ending.example for ending in checked.endings if ending.example]
        fatal = [example for example in examples if fails_at_once(example, checked.form, settings)]
        lost = [example for example in examples if lost_process(example) and not is_slow_at_size(example)]
        if fatal and settings.fail_fast:
            return replace(self, stopped="it was to stop at the first failure")
        if any(e in fatal and (self.left_out or checked.family in USUAL or e.kind == "time-out") for e in lost):
            return replace(self, stopped=f"{LOST}, and each further such call would be slow")
        if lost and checked.family not in USUAL:
            return replace(self, left_out=(*self.left_out, checked.family))
        streak = self.streak + 1 if any(example.kind in ("malformed", "crash") for example in fatal) else 0
        if streak == LONGEST_STREAK:
            return replace(self, stopped=f"{streak} calls in a row gave no usable answer, so check the wrapper")
        return replace(self, streak=streak)

    def __str__(self) -> str:
        partly = f"{LOST}, so further {' and '.join(self.left_out)} instances were left out"
        return self.stopped or (partly if self.left_out else "")
