"""Fits the polynomials of the float32 routines, and writes coefficients.h.

/usr/bin/python3 sw/ops/math/fit.py && clang-format-19 -i sw/ops/math/coefficients.h
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Function = Callable[[Reals], Reals]


@dataclass(frozen=True)
class Fit:
    """Over [low, high], `exact` is about `lead + factor * P(x ** power)`, and errors count against `unit`."""

    name: str
    formula: str
    terms: int
    low: float
    high: float
    exact: Function
    lead: Function
    factor: Function
    power: int = 1
    unit: Function | None = None


def odd(name: str, exact: Function, terms: int, high: float) -> Fit:
    formula = f"{name.lower()}(x) = x + x^3 P(x^2)"
    return Fit(name, formula, terms, 0, high, exact, np.positive, lambda x: x**3, power=2)


erf = np.vectorize(math.erf)
erfc = np.vectorize(math.erfc)

FITS = [
    Fit("Exp", "exp(x) - 1 = x + x^2 P(x)", 5, -0.347, 0.347, np.expm1, np.positive, np.square),
    Fit("Log", "log(1 + x) = x + x^2 P(x)", 9, -0.293, 0.415, np.log1p, np.positive, np.square),
    Fit(
        "Erf",
        "-log(1 - erf(x)) = x + x P(x)",
        9,
        0,
        4,
        lambda x: -np.log(erfc(x)),
        np.positive,
        np.positive,
        unit=lambda x: erf(x) / erfc(x),
    ),
    Fit(
        "Erfc",
        "log2(erfc(x)) = x P(x)",
        8,
        0,
        4,
        lambda x: np.log2(erfc(x)),
        np.zeros_like,
        np.positive,
        unit=lambda x: 1 / erfc(x),
    ),
    Fit("Exp2", "2^x = 1 + x P(x)", 5, -0.5, 0.5, np.exp2, np.ones_like, np.positive),
    Fit("Cos", "cos(x) = 1 + x^2 P(x^2)", 4, 0, 0.786, np.cos, np.ones_like, np.square, power=2),
    odd("Sin", np.sin, 3, 0.786),
    odd("Tan", np.tan, 6, 0.786),
    odd("Asin", np.arcsin, 5, 0.5),
    odd("Atan", np.arctan, 8, 1),
    odd("Sinh", np.sinh, 4, 1),
    odd("Atanh", np.arctanh, 4, 0.172),
]


def minimax(basis: Reals, target: Reals) -> Reals:
    """Lawson's iteration: least squares, with ever more weight where the error is largest."""
    weights = np.ones_like(target)
    for _ in range(200):
        root = np.sqrt(weights / weights.sum())
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights = root**2 * np.abs(basis @ solution - target) + 1e-300
    return np.asarray(solution, dtype=np.float64)


def declaration(fit: Fit) -> str:
    nodes = (1 - np.cos(np.pi * (np.arange(1000) + 0.5) / 1000)) / 2
    x = fit.low + (fit.high - fit.low) * nodes
    unit = np.abs((fit.unit or fit.exact)(x))
    basis = np.vander(x**fit.power, fit.terms, increasing=True) * (fit.factor(x) / unit)[:, None]
    rest = (fit.exact(x) - fit.lead(x)) / unit
    coefficients = []
    # Each coefficient is rounded before the later ones are fitted, so that they make up for it.
    for term in range(fit.terms):
        coefficients.append(float(np.float32(minimax(basis[:, term:], rest)[0])))
        rest = rest - coefficients[-1] * basis[:, term]
    return (
        f"// {fit.formula} in [{fit.low}, {fit.high}], within {np.abs(rest).max():.1e}.\n"
        f"inline constexpr std::array k{fit.name} = {{{', '.join(f'{c:.9g}F' for c in coefficients)}}};\n"
    )


def two_over_pi(words: int) -> str:
    """By Machin's formula, in integers with bits to spare."""
    one = 1 << (32 * words + 64)

    def arctan_of_inverse(n: int) -> int:
        return sum(
            (-1 if k % 2 else 1) * (one // ((2 * k + 1) * pow(n, 2 * k + 1))) for k in range(16 * words)
        )

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
    digits = f"{(2 * one << (32 * words)) // pi:x}"
    listed = ", ".join(f"0x{digits[8 * word : 8 * word + 8]}" for word in range(words))
    return (
        "// The first bits after the point.\n"
        f"inline constexpr std::array<uint32_t, {words}> kTwoOverPi = {{{listed}}};\n"
    )


def main() -> None:
    parts = [
        "// Written by fit.py. The constant coefficient is first, and errors are relative to the result.\n"
        "#pragma once\n\n#include <array>\n#include <cstdint>\n\nnamespace vtpu::ops::coefficients {\n",
        *map(declaration, FITS),
        two_over_pi(7),
        "}  // namespace vtpu::ops::coefficients\n",
    ]
    Path(__file__).with_name("coefficients.h").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
