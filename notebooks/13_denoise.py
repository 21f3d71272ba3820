# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,-jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["edition-pointer", "remove-cell"]
# > **This is the chapter's source.** Some markup shows, and each number that the text quotes appears under the cell that computes it. For the clean edition, run `make lab` or use the site's download button.

# %% [markdown]
# # Denoising: predict, then shrink
#
# Every node reports a noisy number, and you want the truth behind it. Part I gave one recipe, the ridge filter of Theorem 1. It needs a penalty, which we chose by peeking at the truth, and it does not say how far off it may be.
#
# This chapter builds a denoiser with nothing to tune, on one idea. **Predict each node from all the others. See how far such guesses miss. Then move each guess towards the node's own value, as far as that value deserves.**
#
# ```python
# support.denoise(graph, values, features=None, noise=None)  # estimate, std
# ```

# %% tags=["hosted-setup", "remove-cell"]
# This notebook needs only the book's package.
import importlib.util

if importlib.util.find_spec("support") is None:
    raise ModuleNotFoundError(
        "The book's package is not installed. On the book's site, choose Package in "
        "the download menu, and put that file beside this notebook. In a cell, run\n"
        "    %pip install graph_convolution_book-0.3.0-py3-none-any.whl\n"
        "Then run this notebook again. In a copy of the repository, run `make lab`."
    )
_ = importlib.import_module("support")  # Before PyG, to hide a notice on its import.

# %%
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev
from scipy import optimize, special, stats

import support
from support.experiments import maps, recorded
from support.page import COLORS, figure, quote, table, use_style
from support.theory import SAWTOOTH

use_style()
rng = np.random.default_rng(0)

# %% [markdown]
# (denoise-noise)=
# ## A survey of Georgia
#
# The 1990 census gives the share of people with a bachelor's degree in each of Georgia's counties. We treat it as the truth, and simulate a survey of one person in 200. The graph joins counties that touch. The map comes with PySAL {cite:p}`fotheringham2002`.

# %%
edges, nodes = maps.georgia()
share, asked = nodes["bachelor_pct"] / 100, nodes["population"] // 200
survey = rng.binomial(asked, share) / asked
pooled = survey.mean()
noise = np.sqrt(pooled * (1 - pooled) / asked)

result = support.denoise(edges, survey, noise=noise)
result.head(3)

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(2, 2, figsize=(6.4, 5.8))
ends = [nodes.loc[edges[end], ["longitude", "latitude"]].to_numpy() for end in edges]
panels = {"survey": survey, "estimate": result["estimate"], "truth": share}
for ax, (name, column) in zip(
    axes.flat, (panels | {"std": result["std"]}).items(), strict=True
):
    ax.plot(*np.transpose(ends, (2, 0, 1)), color="0.85", lw=0.5, zorder=0)
    scale = {"vmax": 100 * share.max()} if name in panels else {"cmap": "magma_r"}
    dots = ax.scatter(
        "longitude", "latitude", 42, 100 * column, data=nodes, vmin=0, **scale
    )
    ax.set(title=name, aspect=1.18)
    ax.axis("off")
    fig.colorbar(dots, label="%" if name in panels else "points", shrink=0.75)
figure("denoise_map", fig)

# %% tags=["remove-cell"]
quote(
    denoise_map_raw=100 * np.mean((survey - share) ** 2) ** 0.5,
    denoise_map_error=100 * np.mean((result["estimate"] - share) ** 2) ** 0.5,
    denoise_map_cover=np.mean(abs(result["estimate"] - share) < 1.96 * result["std"]),
    denoise_map_few=asked.min(),
    denoise_map_many=asked.max(),
)

# %% [markdown]
# :::{glue:figure} denoise_map
# :name: fig-denoise-map
# :alt: Four maps of counties as dots. The survey is speckled; the estimate is smoother and keeps the high values of the large counties, as in the truth; the standard deviation is smallest in those counties.
#
# **The root mean square error falls from {glue:text}`denoise_map_raw:.1f` to {glue:text}`denoise_map_error:.1f` points.** Each dot is a county, where between {glue:text}`denoise_map_few:,` and {glue:text}`denoise_map_many:,` people were asked. Large counties keep their own value and have a small `std`; small ones borrow from their neighbours. The interval `estimate` ± 1.96 `std` holds the truth in {glue:text}`denoise_map_cover:.0%` of them.
#
# :::
#
# `noise` is each value's standard error. For the mean of $m$ answers with standard deviation $s$, that is $s/\sqrt m$. **Take $s$ from all the nodes together**, as we did. A county where none of ten people has a degree would otherwise claim a standard error of zero, and be taken at its word.
#
# Rates from counts work the same way. A count's variance equals its mean, so the rate's standard error is the root of the pooled rate over the population. Here we simulate a rare illness that follows the share of the elderly.

# %%
people, risk = nodes["population"], nodes["elderly_pct"] / 10_000
cases = rng.poisson(risk * people)
rate, pooled_rate = cases / people, cases.sum() / people.sum()
rates = support.denoise(edges, rate, noise=np.sqrt(pooled_rate / people))
for name, guess in [("raw rates", rate), ("estimates", rates["estimate"])]:
    print(f"{name} miss by {1e5 * np.mean((guess - risk) ** 2) ** 0.5:.0f} per 100,000")

# %% [markdown]
# ## The idea
#
# Node $i$ reports $y_i = g_i + \varepsilon_i$. The noise is independent from node to node, with variance $\sigma_i^2$. Let $m_i$ be any **guess** at $g_i$ that does not use $y_i$, and let $\tau_i^2$ be its mean squared error. Keep a share $k$ of the **miss** $r_i = y_i - m_i$:
#
# $$
# \hat g_i = m_i + k\, r_i .
# $$
#
# The error of this is $(1 - k)(m_i - g_i) + k\varepsilon_i$. The guess never saw $\varepsilon_i$, so the two terms are uncorrelated, and
#
# $$
# \mathbb{E}(\hat g_i - g_i)^2 = (1 - k)^2 \tau_i^2 + k^2 \sigma_i^2 .
# $$ (denoise-risk)
#
# This is least at
#
# $$
# k_i = \frac{\tau_i^2}{\tau_i^2 + \sigma_i^2},
# $$ (denoise-share)
#
# where it equals $k_i\sigma_i^2$. That is less than both $\sigma_i^2$ and $\tau_i^2$, so we beat the value and the guess alike. A node with no value has $\sigma_i = \infty$, and gets the guess.
#
# We do not know $\tau_i$, but we can measure it, since $\mathbb{E}\, r_i^2 = \tau_i^2 + \sigma_i^2$. **This is the key step.** Nothing here asks the guess to be good, or a model to be true. Whatever the guess fails to capture shows in the misses, raises $k$, and widens the intervals.
#
# It is the estimator of {cite:t}`fay1979`, with the graph in place of their regression. {cite:t}`ignatiadis2019` study it for any predictor. What remains is to make good guesses.
#
# ## Guesses
#
# Each guess weighs node $j$ by its precision $w_j \propto 1/(\tau^2 + \sigma_j^2)$, scaled to a mean of 1. It also reports its **doubt** $h_i$: the share $k$ that its own model would give to a value of weight 1.
#
# ### Neighbours
#
# Let $\tilde A = D^{-1/2} A D^{-1/2}$ and $L = I - \tilde A$. The filter
#
# $$
# S = \big(I + (tL)^p\big)^{-1}
# $$
#
# is Laplacian smoothing for $p = 1$, which is label propagation {cite:p}`zhou2004` for numbers. With $p = 2$ it suits smoother signals. We strike out its diagonal and average the other nodes:
#
# $$
# \begin{aligned}
# m_i &= \frac{\sum_{j \ne i} S_{ij} w_j y_j}{\sum_{j \ne i} S_{ij} w_j}, \\
# h_i &= \frac{\bar s}{\bar s + \sum_{j \ne i} S_{ij} w_j} .
# \end{aligned}
# $$ (denoise-neighbours)
#
# Here $\bar s$ is the mean of the $S_{ii}$. If the rows of $S$ sum to 1 and all nodes are alike, then $h_i = S_{ii}$ and $(Sy)_i = m_i + h_i r_i$. So plain smoothing is our recipe with $k$ fixed in advance.
#
# Ten values of $t$ for each $p$ give twenty guesses. Each $S$ is written as a Chebyshev polynomial in $\tilde A$, so one run of sparse products serves all twenty, whichever values are missing. We write the method out with dense matrices instead, for a map with every value present.

# %%
network = nx.from_pandas_edgelist(edges, *edges.columns)
adjacency = nx.to_numpy_array(network, nodelist=nodes.index)
n, degree = len(nodes), adjacency.sum(axis=1)
tilde = adjacency / np.sqrt(np.outer(degree, degree))
spectrum, modes = np.linalg.eigh(tilde)
penalties = np.geomspace(1 / 32, 128, 10)


def neighbours(y, w):
    """Twenty pairs of guess and doubt. They smooth what the mean leaves."""
    mean = ridge(np.zeros((n, 1)), y, w)[0]
    for p, t in [(p, t) for p in (1, 2) for t in penalties]:
        series = chebyshev.chebinterpolate(
            lambda a, t, p: 1 / (1 + (t * (1 - a)) ** p), 64, (t, p)
        )
        S = modes * chebyshev.chebval(spectrum, series) @ modes.T
        own, others = S.diagonal().mean(), S - np.diag(S.diagonal())
        support = (others @ w).clip(0) + series[1] / 1000
        yield mean + others @ (w * (y - mean)) / support, own / (own + support)


# %% [markdown]
# ### Eigenvectors and features
#
# On a sample from a graphon, a node's neighbours are a noisy guide, and the signal lies along a few eigenvectors. So we also guess by ridge regression on columns $X$, with a free constant. If the fit is $Hy$, then replacing $y_i$ by the guess made without it leaves that guess as the fit. So $m_i = (Hy)_i - H_{ii} r_i$, and one fit gives every miss:
#
# $$
# r_i = \frac{y_i - (Hy)_i}{1 - H_{ii}} .
# $$
#
# The penalty is chosen by generalised cross-validation, which is this formula with each $H_{ii}$ replaced by their mean.
#
# The columns are the leading eigenvectors of the random walk. The one with eigenvalue $a$ is scaled to the prior variance $(a^2 - b^2)_+$, for several cut-offs $b$; [we see why below](#denoise-bulk). Positive and negative eigenvalues are offered apart and together, so neighbours may differ as well as agree.


# %%
def ridge(X, y, w):
    """The guess and doubt of a ridge regression."""
    X, centred = X - w @ X / n, y - w @ y / n
    gram, fits = X.T @ (w[:, None] * X), []
    for penalty in np.logspace(-7, 3, 41) * (
        np.linalg.eigvalsh(gram).max(initial=0) + 1e-20
    ):
        K = X @ np.linalg.solve(gram + penalty * np.eye(len(gram)), X.T)
        residual, variance = centred - K @ (w * centred), 1 / n + K.diagonal()
        score = (n - 1 - 1.4 * w @ K.diagonal()) / np.sqrt(w @ residual**2)
        free = 1 - w * variance
        fits.append((score, y - residual / free, variance / (variance + free)))
    return max(fits, key=lambda fit: fit[0])[1:]


def eigenvectors(y, w):
    """A pair of guess and doubt for each prior."""
    scale = (degree + 0.01 * degree.mean()) ** -0.5
    a, vectors = np.linalg.eigh(scale[:, None] * adjacency * scale)
    ranked = np.sort(a**2)[::-1]
    cuts = ranked[[2, 4, 8, n // 12 + 2]]
    priors = [(a**2 - b).clip(0) * side for b in cuts for side in (a > 0, a < 0, 1)]
    priors.append(priors[-3] / (2 * ranked[0] - ranked[4] - a**2 + 1e-6) ** 3)
    for prior in priors:
        yield ridge((scale[:, None] * vectors * prior**0.5)[:, prior > 0], y, w)


# %% [markdown]
# Features enter by the same regression, in two forms: as they are, and through a Gaussian kernel, as in Theorem 2. One more regression takes features and eigenvectors together, under the blend of priors that each chose alone. Twenty more guesses smooth what the features leave.
#
# ### The blend
#
# Since every guess leaves its node out, we can compare them fairly on the values themselves. We take the average, with shares $\pi \ge 0$ that sum to 1, which minimises
#
# $$
# \frac{1}{V} \sum_i w_i \Big(y_i - \sum_j \pi_j m_{ij}\Big)^2 + 10 \|\pi\|^2 .
# $$
#
# This is **stacking** {cite:p}`wolpert1992`. Here $V$ is the best single guess's mean squared miss. The second term spreads the shares when a small map cannot choose. Then, node by node, a guess counts for more where its $1 - h_i$ is above its average. We stack the eigenvector guesses first, and their blend with the rest.


# %%
def stack(guesses, y, w):
    means, doubts = np.transpose(guesses, (1, 0, 2))
    gram = (y - means) * w @ (y - means).T
    gram = gram / gram.diagonal().min() + 10 / n * np.eye(len(gram))
    system = np.vstack([np.linalg.cholesky(gram).T, np.ones(len(gram))])
    shares = optimize.nnls(system, np.eye(len(system))[-1])[0]
    local = shares[:, None] * (1 - doubts) / (1 - doubts).mean(axis=1, keepdims=True)
    return np.average(means, 0, local), np.average(doubts, 0, shares)


def blend(y, w):
    """The guess, its doubt, and more variance for nodes that are poorly linked."""
    w = w / w.mean()
    mean, near = ridge(np.zeros((n, 1)), y, w), list(neighbours(y, w))
    m, h = stack([mean, stack(list(eigenvectors(y, w)), y, w), *near], y, w)
    reach = 1 - near[9][1]
    explained = max(w @ ((y - mean[0]) ** 2 - (y - m) ** 2) / n, 0)
    return m, h, explained * (1 - reach / reach.mean()).clip(0) ** 2


# %% [markdown]
# The last value is for islands. Where even the widest Laplacian filter finds no values, the guess is also missing all that the graph explains elsewhere. At a node with no value, the package adds the variance among the guesses too, so intervals widen inside a hole.
#
# ## Shrink
#
# We write $\tau_i^2$ as a level times a shape of mean 1. There are two shapes: one grows with the odds of the doubt, and one with the node's own noise, as for counts. Taking the misses as independent and normal gives each level and shape a likelihood. We average {eq}`denoise-share` over them, with a prior that is flat in a typical node's $k$.
#
# The variance is $k_i \sigma_i^2$, plus what the uncertainty of $k_i$ does to the estimate. All nodes share one measurement of the level, and if it is too low then every interval fails together. So we raise $k_i \sigma_i^2$ by its own standard deviation.


# %%
def shrink(r, v, shapes, most=0, extra=0):
    """The share k, the variance, and the level of tau², for noise variances v."""
    low, high = np.median(r**2) + np.median(v), np.mean(r**2) + np.median(v)
    level = np.repeat(np.geomspace(low / 1e4, 30 * high, 60), len(shapes))[:, None]
    tau2 = np.minimum(level * np.tile(shapes, (60, 1)), level.clip(most)) + extra
    scores = stats.norm.logpdf(r, scale=np.sqrt(tau2 + v)).sum(axis=1)
    p = special.softmax(scores + np.log(level / (level + np.median(v)) ** 2)[:, 0])
    k = p @ (tau2 / (tau2 + v))
    doubt = p @ (tau2 / (tau2 + v) - k) ** 2
    return k, (k + doubt**0.5).clip(max=1) * v + doubt * r**2, p @ level[:, 0]


def by_hand(y, v):
    mean = np.average(y, weights=1 / (v + y.var()))
    spread = shrink(y - mean, v, [np.ones(n)])[2]  # The variance of the signal.
    level = spread / 2
    for _ in range(2):  # The weights need tau², so guess again once it is measured.
        m, h, extra = blend(y, 1 / (level + v))
        odds = h / (1.02 - h)
        shapes = [(1 + odds / odds.mean()) / 2, (level + v) / (level + v).mean()]
        k, variance, level = shrink(y - m, v, shapes, spread, extra)
    return np.column_stack([m + k * (y - m), variance**0.5])


difference = abs(by_hand(survey.to_numpy(), noise.to_numpy() ** 2) - result).max().max()
assert difference < 1e-5
print(f"largest difference from the package: {difference:.0e}")

# %% [markdown]
# That is the package's answer, up to the rounding of its single-precision products.
#
# ## When the noise is unknown
#
# The misses give $V = \tau^2 + \sigma^2$, and no data can split that sum. A signal that is independent from node to node, measured exactly, looks just like a constant with noise. So we make a best guess for the estimate, and assume the worst for the interval.
#
# **The estimate.** A signal that is rough between neighbours is likely to be rough at a single node too. The model behind $S$ says by how much: $g$ is Gaussian with precision $tL/\sigma^2$, so $y$ has precision $(I - S)/\sigma^2$. With $e = (I - S)y$, the likeliest $\sigma^2$ is $e^\top y/n$, and the log-likelihood of $t$ is then
#
# $$
# \ell = \tfrac12 \log\det(I - S) - \tfrac n2 \log e^\top y .
# $$
#
# Differentiate, using $dS/d\log t = -S(I - S)$. If every $S_{ii}$ is $h$, then $e = (1 - h)r$, and
#
# $$
# \begin{aligned}
# \frac{d\ell}{d\log t} &= \frac n2 \Big(\frac{e^\top e}{e^\top y} - (1 - h)\Big) \\
# &= -\frac n2 (1 - h) \frac{e^\top m}{e^\top y} .
# \end{aligned}
# $$
#
# So no determinant is needed. The likeliest $t$ is the one whose guesses are uncorrelated with their misses, and there $\sigma^2$ is the mean of $(1 - h) r^2$. We integrate this slope over $t$, and average $\sigma^2$ under a prior on $h$.
#
# The same sums for $p = 2$ give a second opinion, and the eigenvectors a third: that all they miss is noise. One of these replaces the first if it predicts clearly better. With features, we repeat this on what they leave, and take the smaller noise. Then $k = 1 - \sigma^2/V$.
#
# **The interval.** Put $\tau^2 = V - \sigma^2$ in {eq}`denoise-risk`. It is linear in $\sigma^2$, so it is largest at one end, with no noise or nothing but noise:
#
# $$
# \text{std} = \max(k, 1 - k) \sqrt V .
# $$
#
# This holds for every split, and is at most the size of a typical miss. We widen it as Student's $t$ does, which matters only for a handful of values. If you know a bound on the noise, `max_noise` moves the second end.


# %%
def noise_level(y):
    w, d = np.ones(n), n / np.sum(tilde**2)
    centred = y - ridge(np.zeros((n, 1)), y, w)[0]
    log_t, step = np.linspace(*np.log(penalties[[0, -1]]), 200, retstep=True)
    opinions = []
    for family in np.split(np.array(list(neighbours(y, w))), 2):
        r, free = y - family[:, 0], 1 - family[:, 1]
        e = free * r
        slope = n / 2 * (e * (e - free * centred)).sum(axis=1) / abs(e @ centred)
        rows = [slope, *np.mean([free, e * r, abs(r)], axis=2)]
        slope, free, *found = (np.interp(log_t, np.log(penalties), x) for x in rows)
        p = np.exp(step * slope.cumsum()) * stats.beta.pdf(1 - free, 8, d)
        opinions.append(np.average(found, 1, p * np.gradient(free)))
    r = y - stack(list(eigenvectors(y, w)), y, w)[0]
    levels, sizes = np.transpose([*opinions, [np.mean(r**2), np.mean(abs(r))]])
    return levels[
        np.argmin(n * np.log(sizes) + 14 * min(1, 6 / d) * np.array([0, 1, 1]))
    ]


y = survey.to_numpy()
m, h, extra = blend(y, np.ones(n))
V = np.mean((y - m) ** 2)
k = 1 - min(noise_level(y), V) / (V + extra)
local = np.minimum(V / (1.02 - h) / np.mean(1 / (1.02 - h)) + extra, max(V, y.var()))
std = np.maximum(k, 1 - k) * local**0.5 * stats.t.ppf(0.975, n - 1) / 1.96

blind = support.denoise(edges, survey)
difference = abs(np.column_stack([m + k * (y - m), std]) - blind).max().max()
assert difference < 1e-5
print(f"largest difference from the package: {difference:.0e}")

# %% [markdown]
# The result's `attrs` hold the noise level, and the parts that carry weight.

# %%
print(f"noise {blind.attrs['noise']:.3f}, parts {blind.attrs['parts']}")

# %% [markdown]
# ### The constants
#
# These were fixed on the states west of the Mississippi, on generated graphs, and on one social network.
#
# | Constant | Reason |
# |---|---|
# | $t$ from 1/32 to (degree of the polynomial)²/32 | From the plain neighbour mean to the widest filter that the polynomial can draw |
# | 1/1000 of a neighbour added to the sum in {eq}`denoise-neighbours` | With no value in reach, the guess is the mean, or the features' |
# | $S(-\tilde A)$, if neighbours oppose each other by 3 standard errors | Chance alone seldom flips the sign |
# | Cut-offs $b$ that pass 2, 4, 8, … eigenvectors, $n/12 + 2$ at most | More would fit a small map's noise. Negative eigenvalues need two linked values as evidence. |
# | One more prior, divided by the cube of the distance from the top of the spectrum | Very smooth signals, and sparse readings |
# | 1% added to each degree | Keeps tiny components from taking all the eigenvalues |
# | Degrees of freedom counted 1.4 times, over 41 penalties | Plain cross-validation sometimes smooths far too little {cite:p}`kim2004` |
# | The kernel is as wide as the features' spread, after an arcsinh | No unit, and long tails are tamed |
# | The log of 0.1 + degree ÷ mean degree is a feature if degrees vary by over half their mean | The random walk divides the degree out, and on social graphs it matters |
# | 10 in the stacking | More helps small maps and hurts weak signals on large graphs |
# | 60 levels; half the signal's variance to start; $1.02 - h$; half of the first shape is flat | A wide grid, a first guess, odds of 50 at most, and room for signal that belongs to one node |
# | Prior Beta(8, $d$) on $h$, with $d = n/\lVert\tilde A\rVert_F^2$ about the degree | Keeps over half of the miss on a small map, where the data cannot tell, and little on a dense graph |
# | $14 \min(1, 6/d)$, in $n \log(\text{mean } \lvert r\rvert)$, to replace the Laplacian's noise level | A smoother model calls more of the miss noise, which is the costly mistake. With many neighbours there is less to gain. |
# | A *wild* value lies outside the middle 98% by $1 + 20/n$ times its width, plus $4\sigma_i$ | It would spoil every sum of squares. It is kept as it is, listed in `attrs["wild"]`, and not used for other nodes. |
# | A part is named if its guesses beat the mean's by $4/n$ and hold a tenth of the shares | Affects only `attrs["parts"]` |
#
# The rest bound the work. Features are reduced to 128 directions. A small graph gets a polynomial of degree 64, 96 eigenvectors from 192 products, and 96 landmarks for the kernel. Each is cut to $2 \times 10^7/(2 \cdot \text{edges} + 5n)$, but not below 24 products or 16 columns.
#
# The diagonal of $S$ comes from 192 probe vectors, cut likewise to no fewer than 8. It is exact if each value has a probe to itself. Otherwise nodes share probes at random, and renaming them moves the estimates by a small fraction of `std`. Choosing shares and penalties, and taking the trend out before smoothing, also let a trace of $y_i$ into $m_i$. So we measure the coverage below, and do not assume it.
#
# (denoise-bulk)=
# ## Shut out the bulk
#
# Why give the eigenvectors the prior $(a^2 - b^2)_+$? Theorem 1's ridge filter keeps the share $a^2/(a^2 + \lambda)$ of the data along an eigenvector of $\bar A$ with eigenvalue $a$. Nearly all $n$ eigenvalues lie in the bulk, and each lets in a little noise. So we shift the filter by the bulk's edge $b$:
#
# $$
# S(a) = \frac{z}{z + \lambda}, \qquad z = (a^2 - b^2)_+ .
# $$ (denoise-shifted)
#
# This **edge-shifted** filter is exactly zero on the bulk. We try both on a sample of the sawtooth graphon with $d = 100$, and give each its best penalty.

# %%
size, d, sigma = 1500, 100, 0.5
rng = np.random.default_rng(0)
sample = SAWTOOTH.sample(size, d / size, rng)
truth = abs(sample.latent - 0.5) - 0.25
y = truth + rng.normal(0, sigma, size)
a, vectors = np.linalg.eigh(sample.a_bar.toarray())


def best_filter(z):
    """The best lambda, its shares z / (z + lambda), and the fit they give."""
    lambdas = np.logspace(-4, 1, 51)
    shares = z / (z + lambdas[:, None])
    fits = (shares * (y @ vectors)) @ vectors.T
    best = ((fits - truth) ** 2).mean(axis=1).argmin()
    return lambdas[best], shares[best], fits[best]


edge = 2 * np.sqrt(SAWTOOTH.edge_variance(d / size) / d)
_, ridge_share, ridge_fit = best_filter(a**2)
penalty, shifted_share, shifted_fit = best_filter((a**2 - edge**2).clip(0))

# %% tags=["remove-cell"]
ridge_error, shifted_error = ((np.array([ridge_fit, shifted_fit]) - truth) ** 2).mean(1)
assert shifted_error < ridge_error / 1.5
assert penalty < edge**2
quote(denoise_ridge=ridge_error, denoise_shifted=shifted_error)
quote(denoise_penalty=penalty, denoise_edge=edge**2)

# %% tags=["hide-input", "remove-output"]
fig, (left, right) = plt.subplots(1, 2)
left.axvspan(-edge, edge, color=COLORS["grey"], alpha=0.2, lw=0)
for name, share, fit, colour, marker in [
    ("ridge", ridge_share, ridge_fit, COLORS["orange"], "s"),
    ("edge-shifted", shifted_share, shifted_fit, COLORS["blue"], "o"),
]:
    left.plot(a, share, marker, color=colour, ms=3.5, label=name)
    right.plot(sample.latent, fit, ".", color=colour, ms=2)
right.plot([0, 0.5, 1], [0.25, -0.25, 0.25], color=COLORS["black"], label="truth")
left.set(xlabel="eigenvalue $a$", ylabel="share kept, $S(a)$")
right.set(xlabel="hidden position $u$", ylabel="estimate")
fig.legend(loc="outside upper center", ncols=3)
figure("denoise_filters", fig)

# %% [markdown]
# :::{glue:figure} denoise_filters
# :name: fig-denoise-filters
# :alt: On the left, the ridge filter rises inside the bulk while the shifted filter stays at zero. On the right, the shifted fit follows a V-shaped truth and the ridge fit is flattened.
#
# **Ignoring the bulk cuts the error from {glue:text}`denoise_ridge:.4f` to {glue:text}`denoise_shifted:.4f`.** Left: what each filter keeps, with the bulk shaded; a few eigenvalues stray just past its edge. To hold the bulk down, the ridge must also shrink the outliers on either side of it, which carry the signal. Right: the fits.
#
# :::
#
# (denoise-bound)=
# ### The bound that loses the third term
#
# We keep the setting of [Chapter 5](05_theorem_1.ipynb), where $\Delta$ is the edge noise in {eq}`spectrum-split`. This result is not in the source of Part I. Cutting the spectrum at the noise level is a known idea {cite:p}`chatterjee2015`.
#
# :::{prf:proposition} The edge-shifted filter
# :label: denoise-theorem
#
# Let $d \ge 1$ and $\|f\| \le B$. Fix $b > 0$ and $\lambda \ge \max(b^2, 1/n)$, and let $E$ be the event $\|\Delta\| \le b$. The filter {eq}`denoise-shifted` has
#
# $$
# \begin{aligned}
# \mathbb{E}[R\, 1_E] \le{} & B^2 \Big(\frac\lambda2 + 2b^2 + \frac4d\Big) \\
# & + \frac{36 \sigma^2 N(\lambda)}{n}.
# \end{aligned}
# $$
#
# :::
#
# :::{prf:proof}
#
# By {prf:ref}`gcn-decomposition`, $nR = \|(I - S)g\|^2 + \sigma^2 \operatorname{tr} S^2$.
#
# *What the filter drops is small.* We have $a^2 \le b^2 + z$ and $1 - S(a) = \lambda/(z + \lambda) \le 1$. Also $(z + \lambda)^2 \ge 4z\lambda$. So for every $a$,
#
# $$
# a^2 (1 - S(a))^2 \le b^2 + \frac{z\lambda^2}{(z + \lambda)^2} \le b^2 + \frac\lambda4 .
# $$
#
# *Bias.* Write $g = \bar A \mathbf f + r$. By the last line, and since $\|I - S\| \le 1$,
#
# $$
# \|(I - S) g\|^2 \le 2\Big(b^2 + \frac\lambda4\Big) \|\mathbf f\|^2 + 2\|r\|^2 .
# $$
#
# The mean of $\|\mathbf f\|^2/n$ is at most $B^2$, and by {prf:ref}`t1-residual` that of $\|r\|^2/n$ is at most $2B^2/d$. This gives the first line of the bound.
#
# *The filter cannot see the noise.* This is the key step. Sort the eigenvalues $a_i$ of $\bar A$ and $p_i$ of the noiseless matrix $\bar A - \Delta$. On $E$, Weyl's inequality gives $|a_i| \le |p_i| + b$, so
#
# $$
# z_i \le p_i^2 + 2b|p_i| .
# $$
#
# If $p_i^2 \le \lambda$, then both $|p_i|$ and $b$ are at most $\sqrt\lambda$, and $S(a_i) \le z_i/\lambda \le 3|p_i|/\sqrt\lambda$. Otherwise we use $S \le 1$. Either way,
#
# $$
# S(a_i)^2 \le 9 \min(1, p_i^2/\lambda),
# $$
#
# and $\Delta$ has gone from the right-hand side.
#
# *Variance.* The proof of {prf:ref}`t1-variance` wrote $\bar A - \Delta = H + J$. There $H$ has rank at most $q \le 2N_{\text{head}}$ and, for $\lambda \ge 1/n$, $\mathbb{E}\|J\|_F^2 \le \lambda(2N_{\text{tail}} + q)$. By interlacing,
#
# $$
# \sum_i \min(1, p_i^2/\lambda) \le q + \|J\|_F^2/\lambda .
# $$
#
# The mean is at most $2q + 2N_{\text{tail}} \le 4N(\lambda)$. Multiply by $9\sigma^2/n$.
#
# :::
#
# When $d \gtrsim \log n$, the event $E$ holds with high probability for $b$ a constant times $d^{-1/2}$ {cite:p}`lei2015`. Markov's inequality then gives, for $\lambda \ge b^2$,
#
# $$
# R \lesssim \lambda + \frac{N(\lambda)}{n} + \frac1d .
# $$
#
# The term $1/(d\lambda)^2$ has become $1/d$, and no longer holds $\lambda$ up. On a sparse graph we may take $\lambda \sim 1/d$, and the rate improves from $d^{-2/3}$ to $1/d$, as long as $N(1/d)/n$ is smaller still.
#
# The picture above lies outside these hypotheses in two ways. Its best penalty, {glue:text}`denoise_penalty:.1g`, is below $b^2 =$ {glue:text}`denoise_edge:.3f`. And its $b$ is the bulk's limiting edge, which $\|\Delta\|$ can exceed in a finite sample. So the proposition explains the gain, and does not certify that run. Nor does it cover `denoise`, which picks $b$ and $\lambda$ from the data.
#
# ## How well does it work?
#
# The rest of the chapter reads recorded experiments, in which *error* is the mean squared error. Their draws played no part in the design, and nor did the maps cut from single states. The kinds of generated graph and signal did, and so did the western part of the map of all counties. Georgia's survey was known beforehand to be a hard case.
#
# ### Small maps
#
# We take Georgia and eleven other eastern states, each alone. Each county variable in turn is standardised and given noise, for fourteen draws a map; the features are other variables. The *survey* is the one above, of degrees and of poverty. The rival is a spatial Fay–Herriot model, with the field of {cite:t}`leroux2000`, which is told the noise and gets no features.

# %% tags=["hide-input"]
small = recorded("denoise_small_maps").astype({"noise": str})
by_noise = small.groupby("noise", sort=False).mean(numeric_only=True)
names = {
    "raw": "raw values",
    "mean": "the mean",
    "error": "denoise",
    "given_error": "denoise, given noise",
    "given_features_error": "and features",
}
relative = by_noise[list(names)].div(by_noise["fay_herriot"], axis=0)
table(
    relative.rename(columns=names).T.rename_axis(columns="error ÷ Fay–Herriot's; σ ="),
    ".2f",
)

# %% tags=["remove-cell"]
by_map = small.groupby(["map", "signal", "noise"]).mean(numeric_only=True)
assert (relative["given_error"] < 1.05).all()
assert (relative["given_features_error"] < 1).all()
quote(
    denoise_small_most=relative["given_error"].max() - 1,
    denoise_small_worst=(by_map["given_error"] / by_map["fay_herriot"]).max() - 1,
)

# %% [markdown]
# Given the noise, `denoise` is at most {glue:text}`denoise_small_most:.0%` behind the model that was built for this job, and {glue:text}`denoise_small_worst:.0%` on its worst single map. With features it is ahead. Giving the noise matters most when it differs from node to node.
#
# ### All counties
#
# The 3,107 counties of the contiguous states carry three signals: median income, the margin in the 2016 election, and unemployment. Each is standardised and given unit noise, five times. The features are the rates of migration, birth, death and bachelor's degrees. Laplacian smoothing gets the best of 50 settings on each draw, *given the truth*.

# %% tags=["hide-input"]
counties = recorded("denoise_counties")
county = counties.groupby(["noise", "missing", "signal"]).mean(numeric_only=True)
plain, gapped = county.loc[1.0, 0.0], county.loc[1.0, 0.5]
comparison = {
    "best Laplacian": plain["laplacian"],
    "denoise": plain["error"],
    "denoise, features": plain["features_error"],
    "denoise, features and noise": plain["given_features_error"],
    "half missing: best Laplacian": gapped["laplacian"],
    "half missing: denoise": gapped["error"],
}
table(pd.DataFrame(comparison).T.rename_axis(columns="mean squared error"), ".3f")

# %% tags=["remove-cell"]
excess = plain["error"] / plain["laplacian"] - 1
saving = 1 - (plain["features_error"] / plain["laplacian"]).mean()
assert excess.max() < 0.05 and saving > 0.15
quote(denoise_excess=excess.max(), denoise_saving=saving)

# %% [markdown]
# Told nothing, `denoise` is at most {glue:text}`denoise_excess:.1%` behind the best Laplacian smoothing. With features it is on average {glue:text}`denoise_saving:.0%` better.
#
# ### Graphons
#
# These graphs have 1,500 nodes and $\sigma = 0.5$, with ten draws each. The *fast wave* is $\cos 8\pi u$ on the sawtooth, and in the *opposed* blocks most edges run between the two blocks. Theorem 1's estimator gets its best penalty, given the truth.

# %% tags=["hide-input"]
graphons = recorded("denoise_graphons")
means = graphons.groupby(["signal", "d"], sort=False).mean(numeric_only=True)
ratios = means[["error", "given_error", "mean"]].div(means["ridge"], axis=0)
ratios.index = [f"{signal}, d = {d}" for signal, d in means.index]
table(ratios.rename(columns=names).rename_axis(columns="error ÷ Theorem 1's"), ".2f")

# %% tags=["remove-cell"]
middle = (means["error"] / means["ridge"]).loc["sawtooth"].loc[[100, 200, 300]]
assert (middle < 0.5).all()
quote(denoise_best=middle.min(), denoise_worst=middle.max())

# %% [markdown]
# On the sawtooth with $d$ from 100 to 300, `denoise` has {glue:text}`denoise_best:.2f` to {glue:text}`denoise_worst:.2f` of the error. The gain needs a signal that rides on eigenvalues outside the bulk. At $d = 10$, and for the fast wave, those are buried, and no method here does much better than the mean.
#
# (denoise-loses)=
# ### Hard cases, and where it loses
#
# A denoiser should never do much worse than the better of two free estimates: the mean, and the raw values. The table gives errors as multiples of that one's, on a 40 × 40 grid, over ten draws. *White* signals are independent from node to node. The last four rows have noise of unequal size: coin flips, Poisson counts, a proportional error, and standard errors that differ tenfold.

# %% tags=["hide-input"]
hard = recorded("denoise_hard_cases")
hard["case"] = hard["signal"] + ", " + hard["noise"].astype(str)
grid = hard.groupby("case", sort=False).mean(numeric_only=True)
free = grid[["mean", "raw"]].min(axis=1)
shown = grid[["error", "given_error", "neighbours"]].div(free, axis=0)
shown = shown.rename(columns=names | {"neighbours": "neighbour mean"})
table(shown.rename_axis(index=None, columns="signal, noise"), ".2f")

# %% tags=["remove-cell"]
assert (grid["given_error"] < 1.1 * free + 5 * grid["raw"] / 1600).all()
assert (grid["error"] < grid["neighbours"]).iloc[-4:].all()
precise = county.loc[0.1, 0.0]
quote(
    denoise_constant=1600 * (grid["given_error"] / grid["raw"])["constant, 1.0"],
    denoise_precise=(precise["error"] / precise["raw"]).mean(),
    denoise_precise_given=(precise["given_error"] / precise["raw"]).mean(),
)

# %% [markdown]
# The ratio is large for a constant, but the error is not: given the noise it is {glue:text}`denoise_constant:.0f` $\sigma^2/n$, where the mean has $\sigma^2/n$. That is the price of looking for a signal.
#
# **Without `noise`, precise values are smoothed too much.** The white signals are the extreme, and no method can both keep them and remove pure noise. Real data shows it mildly: on the counties with $\sigma = 0.1$, the error is {glue:text}`denoise_precise:.1f` times that of the raw values, and {glue:text}`denoise_precise_given:.2f` times once the noise is given. If you know the noise, or a bound on it, say so.
#
# There are five more limits.
#
# - Errors that neighbours share are kept as signal.
# - The neighbours' guesses reach 64 edges, and 24 on the largest graphs. Further from any value, only eigenvectors and features inform a node.
# - Inside a large hole in the values, a smooth signal is flattened. The intervals widen there.
# - Estimates are not confined to a range, so a chance near 0 can come out just below it.
# - A code for a missing value must be made NaN. One like −9999 is refused, but one like 0 or 9999 is taken as a value, and counts as wild only if it is far out and under 1% of the values.
#
# ### Do the intervals cover?
#
# The interval `estimate` ± 1.96 `std` should hold the truth at 95% of the nodes. The figure shows every recorded case.

# %% tags=["hide-input", "remove-output"]
small["case"] = "small maps, " + small["noise"]
counties["case"] = "counties, " + counties["noise"].astype(str)
counties["case"] += np.where(counties["missing"] > 0, ", half missing", "")
graphons["case"] = graphons["signal"] + ", d = " + graphons["d"].astype(str)
rows = pd.concat([small, counties, graphons, hard]).fillna({"map": ""})
cells = rows.groupby(["case", "map", "signal"], sort=False).mean(numeric_only=True)
cases = cells.index.get_level_values("case")

fig, (left, right) = plt.subplots(1, 2, figsize=(6.4, 7.6), sharey=True)
for call, name, marker, colour in [
    ("", "noise unknown", "s", "orange"),
    ("given_", "noise given", "o", "blue"),
]:
    style = {
        "marker": marker,
        "color": COLORS[colour],
        "ms": 4,
        "ls": "",
        "alpha": 0.75,
    }
    left.plot(100 * cells[f"{call}cover"], cases, label=name, **style)
    right.semilogx(cells[f"{call}std"] / cells["raw_std"], cases, **style)
for ax, line in [(left, 95), (right, 1)]:
    ax.axvline(line, color=COLORS["black"], lw=1)
    ax.grid(axis="y", alpha=0.3)
left.set(xlabel="coverage (%)", xlim=(89.5, 100.5), ylim=(cases.nunique() - 0.5, -0.5))
right.set_xticks([0.3, 1, 3, 10], ["0.3", "1", "3", "10"])
right.set(xlabel="width ÷ the value's own")
fig.legend(loc="outside upper center", ncols=2)
figure("denoise_coverage", fig)

# %% tags=["remove-cell"]
covers = cells.filter(like="cover")
complete = cells[~cases.str.contains("missing")]
assert covers.min().min() > 0.9 and (complete["given_std"] < complete["raw_std"]).all()
quote(
    denoise_cover=covers[["cover", "features_cover"]].min().min(),
    denoise_cover_given=covers.filter(like="given").min().min(),
)

# %% [markdown]
# :::{glue:figure} denoise_coverage
# :name: fig-denoise-coverage
# :alt: Two dot plots with a row for each kind of case. On the left, all coverages lie between 90 and 100 percent. On the right, intervals given the noise are narrower than the raw value's, and those without it are up to ten times wider for precise white signals.
#
# **The lowest coverage is {glue:text}`denoise_cover_given:.0%` given the noise, and {glue:text}`denoise_cover:.0%` without it.** Each mark is the mean over the draws for one map or signal; the row names the noise or the degree. Right: the mean `std` over the mean standard error of a value.
#
# :::
#
# Given the noise, the intervals are narrower than the values' own. Without it they are as wide as the misses call for, which is far too wide if the misses really are noise. Coverage is an average over the nodes: a node that is unlike all its neighbours is covered less often.
#
# (denoise-data)=
# ## Getting the maps
#
# Georgia's map is installed with the package, as part of `libpysal`. To rerun the experiments on the other counties, set `GRAPH_FILES` to a folder that holds `us_county/raw`.
#
# That is a copy of `datasets/election` in the GitHub repository `000Justin000/gnn-residual-correlation`, at commit `03608b39`. {cite:t}`jia2020` collected these tables from the US Census Bureau and the USDA Economic Research Service. `support.experiments.maps` builds the graph and the variables from `adjacency.txt` and five of its tables: `education`, `election`, `income`, `population` and `unemployment`.
#
# ## Recap
#
# - Guess each node from the others, and keep the share $\tau^2/(\tau^2 + \sigma^2)$ of the miss.
# - The misses measure $\tau$, so the intervals do not rest on a model of the signal.
# - Neighbours suit maps and eigenvectors suit graphons; stacking lets the data choose.
# - A filter that is zero on the bulk replaces the third term of Theorem 1 by $1/d$.
# - Signal that belongs to one node cannot be told from noise. Give `noise` if you know it.
#
# ## Exercises
#
# :::{exercise}
# :label: denoise-exercise-raw
#
# Suppose that we know $V$, but believe the noise variance to be $s^2$, and so keep $k = 1 - s^2/V$. For which $s$ is the estimate better than the raw values?
#
# :::
#
# :::{solution-start} denoise-exercise-raw
# :class: dropdown
# :::
#
# Put this $k$ and $\tau^2 = V - \sigma^2$ in {eq}`denoise-risk`. The error is
#
# $$
# \sigma^2 + s^2 (s^2 - 2\sigma^2)/V .
# $$
#
# We beat the raw values exactly when $0 < s^2 < 2\sigma^2$. Guessing too little noise is always safe, and guessing too much is not. This is why the unknown noise is taken from the roughest model that predicts well.
#
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: denoise-exercise-constant
#
# Put pure noise of variance 1 on the map. How much of it does `denoise` keep, with and without `noise=1`?
#
# :::
#
# :::{solution-start} denoise-exercise-constant
# :class: dropdown
# :::

# %%
draws = [pd.Series(rng.standard_normal(len(nodes)), nodes.index) for _ in range(5)]
for given in (None, 1):
    kept = [support.denoise(edges, y, noise=given)["estimate"] ** 2 for y in draws]
    print(f"noise={given}: mean square {np.mean(kept):.2f}")

# %% [markdown]
# Without `noise` it keeps more. So few nodes cannot rule out a weak, rough signal, and the prior on $h$ then has its say. On the 1,600 nodes of the grid above, the data overrule it.
#
# :::{solution-end}
# :::
