"""When a search holds back. A call that hangs, or ends its process, is too slow to make hundreds of times."""

from dataclasses import dataclass, replace

from lassoproof.properties.diagnosis.checking import Checked
from lassoproof.properties.diagnosis.faults import USUAL, fails_at_once
from lassoproof.properties.judging.findings import lost_process
from lassoproof.properties.settings import Settings

LOST = "the solver hung or its process died"


@dataclass(frozen=True)
class Brake:
    """A lost process leaves out the rest of its family, so that other faults can still be found.

    Unless it is a known failure, a second one, or one on an ordinary instance, ends the search.
    """

    left_out: tuple[str, ...] = ()
    stopped: str = ""

    def admits(self, family: str) -> bool:
        return not self.stopped and family not in self.left_out

    def after(self, checked: Checked, settings: Settings) -> "Brake":
        examples = [ending.example for ending in checked.endings if ending.example]
        fatal = [example for example in examples if fails_at_once(example, checked.form, settings)]
        if fatal and settings.fail_fast:
            return replace(self, stopped="it was to stop at the first failure")
        if any(map(lost_process, fatal)) and (self.left_out or checked.family in USUAL):
            return replace(self, stopped=f"{LOST}, and each further such call would be slow")
        if any(map(lost_process, examples)) and checked.family not in USUAL:
            return replace(self, left_out=(*self.left_out, checked.family))
        return self

    def __str__(self) -> str:
        partly = f"{LOST}, so further {' and '.join(self.left_out)} instances were left out"
        return self.stopped or (partly if self.left_out else "")
