"""The losses: what it costs to fit y by the linear predictor η."""

from lassoproof.losses.logistic import LogisticLoss
from lassoproof.losses.loss import RowLoss
from lassoproof.losses.poisson import PoissonLoss
from lassoproof.losses.squared import SquaredLoss

#: What `Problem` takes as `loss`.
LOSSES: dict[str, RowLoss] = {loss.name: loss for loss in (SquaredLoss(), LogisticLoss(), PoissonLoss())}
