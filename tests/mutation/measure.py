"""How many mechanical mutants of `realistic.py` does the default `verify` catch? Run it with `tox -e mutation`.

    python measure.py make FOLDER    writes the mutants, and finds those that are silently wrong
    python measure.py catch FOLDER   runs whichever lassoproof is installed on those

The first step owes nothing to `verify`: it has its own data, and compares objectives with `fast`'s.
"""

import json
import random
import runpy
import signal
import sys
import warnings
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_name("realistic.py")
MUTANTS, TOLERANCE, SECONDS = 240, 1e-6, 4


class Hang(Exception):
    pass


def with_alarm(solve):
    def limited(X, y, lams, fit_intercept=False):
        signal.alarm(SECONDS)
        try:
            return solve(X, y, lams, fit_intercept)
        finally:
            signal.alarm(0)

    return limited


def on_alarm(*_):
    raise Hang


def mutants():
    """Cosmic Ray's mutations, a place at a time, so that places with many operators do not crowd out the rest."""
    from cosmic_ray.mutating import mutate_code
    from cosmic_ray.plugins import get_operator, operator_names

    code, places = SOURCE.read_text(encoding="utf-8"), {}
    for name in sorted(operator_names()):
        # These would only raise a TypeError on floats.
        if get_operator(name).arguments() or name.endswith(("Shift", "BitAnd", "BitOr", "BitXor", "_Is", "_IsNot")):
            continue
        occurrence = 0
        while (mutant := mutate_code(code, get_operator(name)(), occurrence)) is not None:
            if mutant != code:
                place = next(i for i, pair in enumerate(zip(code, mutant, strict=False)) if pair[0] != pair[1])
                places.setdefault(place, []).append(mutant)
            occurrence += 1
    rng = random.Random(0)
    rounds = [rng.sample(options, len(options)) for options in places.values()]
    rng.shuffle(rounds)
    return [options[i] for i in range(3) for options in rounds if i < len(options)][:MUTANTS]


def objectives(X, y, lams, coefs, intercepts):
    return ((y[:, None] - X @ coefs.T - intercepts) ** 2).mean(axis=0) / 2 + lams * np.abs(coefs).sum(axis=1)


def battery():
    """Ordinary regressions of many shapes and scales, from the cheapest up, each with its least objectives."""
    from lassoproof import Problem, fast

    rng, problems = np.random.default_rng(1), []
    for most, count in ((6, 800), (40, 400), (400, 120), (6000, 120)):
        for _ in range(count):
            n, p = np.exp(rng.uniform(np.log(most) * (most > 40) / 3, np.log(most), 2)).astype(int)
            n, p = (n, min(p, 1_500_000 // n)) if rng.random() < 0.5 else (min(n, 1_500_000 // p), p)
            X = rng.standard_normal((n, p)) + rng.choice([0, 0, 1]) * rng.standard_normal((n, 1))
            X = (np.round(X) if rng.random() < 0.3 else X) * rng.choice([1, 1, 1e-3, 1e3]) + rng.choice(
                [0, 1]
            ) * X.std()
            beta = rng.standard_normal(p) * (rng.random(p) < rng.choice([5, 30, 300]) / p)
            y = (X @ beta / (X.std() or 1) + rng.standard_normal(n) + rng.choice([0, 3])) * rng.choice(
                [1, 1, 1e-4, 1e4]
            )
            intercept = bool(rng.integers(2))
            centred = (X - X.mean(axis=0), y - y.mean()) if intercept else (X, y)
            if (top := Problem(*centred, 0).lam_max) > 1e-12:
                steps = rng.choice([1, 2, 5, 30 if n * p < 30_000 else 3])
                lams = top * np.geomspace(rng.choice([0.3, 0.1, 0.01 if n * p < 30_000 else 0.05]), 1.1, steps)[::-1]
                least = fast.path(*centred, lams).objectives
                problems.append((X, y, lams, intercept, least + TOLERANCE * (centred[1] ** 2).mean() / 2))
    return sorted(problems, key=lambda problem: problem[0].size)


def is_silently_wrong(solve, problems):
    """Whether some finite answer is wrong, with no warning. A mutant that keeps failing aloud is given up on."""
    aloud = 0.0
    for X, y, lams, intercept, allowed in problems:
        with warnings.catch_warnings(record=True) as heard, np.errstate(all="ignore"):
            warnings.simplefilter("always")
            try:
                answer = solve(X.copy(), y.copy(), lams, intercept)
                found = objectives(X, y, lams, answer["coef"], answer["intercept"] * intercept)
            except Exception as error:
                aloud += 50 if isinstance(error, Hang) else 0.1
                found = np.zeros_like(lams)
        if not heard and np.isfinite(found).all() and (found > allowed).any():
            return True
        if (aloud := aloud + bool(heard)) >= 50:
            break
    return False


def load(path):
    return with_alarm(runpy.run_path(str(path))["solve"])


def make(folder):
    folder.mkdir(parents=True, exist_ok=True)
    problems, wrong = battery(), []
    assert not is_silently_wrong(load(SOURCE), problems)
    for number, code in enumerate(codes := mutants()):
        (path := folder / f"mutant{number:03}.py").write_text(code, encoding="utf-8")
        try:
            wrong += [path.name] * is_silently_wrong(load(path), problems)
        except Exception as error:  # It does not even load.
            print(path.name, repr(error))
    (folder / "wrong.json").write_text(json.dumps(wrong))
    print(f"{len(wrong)} of {len(codes)} mutants are silently wrong on some of {len(problems)} problems")


def catch(folder):
    from lassoproof.properties import verify

    def fails(path):
        return verify(load(path), fail_fast=True, shrink=False, jobs=1).exit_status == 1

    assert not fails(SOURCE)
    wrong = json.loads((folder / "wrong.json").read_text())
    missed = [name for name in wrong if not fails(folder / name)]
    print(f"caught {len(wrong) - len(missed)} of {len(wrong)}; missed: {', '.join(missed) or 'none'}")
    sys.exit(len(missed) > 0.02 * len(wrong))


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, on_alarm)
    {"make": make, "catch": catch}[sys.argv[1]](Path(sys.argv[2]))
