"""Analyses made-up measurements with numpy, scipy and pandas, in steps of different kinds."""
import numpy
import pandas
import scipy.integrate
import scipy.optimize
import scipy.sparse
import scipy.sparse.linalg

ROWS, SITES, ORDER = 300000, 400, 1200


def make_table():
    random = numpy.random.default_rng(1)
    table = pandas.DataFrame({"site": random.integers(SITES, size=ROWS), "depth": random.random(ROWS)})
    table["heat"] = 2 * numpy.exp(-3 * table["depth"]) + random.normal(0, 0.05, ROWS)
    return table


def label_rows(table):
    return table.apply(lambda row: "warm" if row["heat"] > 1 else "cold", axis=1)


def decay(depth, height, rate):
    return height * numpy.exp(-rate * depth)


def fit_sites(table):
    for _ in range(4):
        fits = [scipy.optimize.curve_fit(decay, part["depth"], part["heat"])[0] for _, part in table.groupby("site")]
    return numpy.array(fits)


def slopes(_, state):
    x, y, z = state
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def integrate():
    return scipy.integrate.solve_ivp(slopes, (0, 400), (1, 1, 1), rtol=1e-7).y


def diffuse(side=300):
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return scipy.sparse.linalg.spsolve(scipy.sparse.kronsum(line, line).tocsc(), numpy.ones(side * side))


def correlate():
    matrix = numpy.random.default_rng(2).normal(size=(ORDER, ORDER))
    for _ in range(10):
        product = matrix @ matrix.T
    return numpy.linalg.eigvalsh(product)


def smooth(values):
    result, level = [], 0.0
    for _ in range(60):
        for value in values:
            level += 0.1 * (value - level)
        result.append(level)
    return result


measured = make_table()
label_rows(measured)
fit_sites(measured)
integrate()
diffuse()
correlate()
smooth(measured["heat"].tolist())
