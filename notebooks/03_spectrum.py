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
# # How much of a graphon can one graph show?
#
# A graphon has infinitely many eigenvalues. A graph sampled from it has $n$. How many of those are real, and how many are accidents of the coin flips?
#
# The answer is sharp. Edge noise fills an interval of half-width about $1/\sqrt d$, and the only eigenvalues of the graphon that can be seen are those that stand clear of it. This picture lies behind every later result in Part I. The facts are classical, so we cite their proofs and test them.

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
import numpy as np
import pandas as pd
from scipy.sparse.linalg import eigsh
from scipy.stats import kstest, semicircular

from support.levels import against_formula
from support.page import COLORS, figure, quote, slider, table, use_style
from support.theory import PARABOLA, SAWTOOTH, Graphon, degrees_of_freedom

use_style()
graphons = {"sawtooth": SAWTOOTH, "parabola": PARABOLA}

# %% [markdown]
# (spectrum-operator)=
# ## Convolution in the limit
#
# From now on we normalise the adjacency matrix by a single number,
#
# $$
# \bar A = A / d, \qquad d = n \alpha_n.
# $$
#
# This is simpler to analyse than the $\hat A$ of [Chapter 1](01_graph_convolution.ipynb), and nearly proportional to it when the degrees are large and alike.
#
# Put the value $f(u_j)$ on each node $j$ and apply $\bar A$. Node $i$ receives $\frac1d \sum_j A_{ij} f(u_j)$, and each $A_{ij}$ has mean $\alpha_n W(u_i, u_j)$. So the sum is a Monte Carlo estimate of an integral:
#
# $$
# \mathbb{W} f(u) = \int_0^1 W(u, v) f(v) \, dv.
# $$ (spectrum-integral)
#
# The **graphon operator** $\mathbb{W}$ is graph convolution with the noise taken out. Because $W$ is symmetric and bounded, the spectral theorem applies as it does to a symmetric matrix. There are real eigenvalues $\omega_1, \omega_2, \dots$, which we order by decreasing modulus, and orthonormal eigenfunctions $\varphi_i$, with
#
# $$
# \begin{gathered}
# W(u, v) = \sum_i \omega_i \varphi_i(u) \varphi_i(v), \\
# \sum_i \omega_i^2 = \iint W^2 \le 1.
# \end{gathered}
# $$ (spectrum-expansion)
#
# The first sum converges in mean square. Norms and inner products of functions are always those of $L^2$: $\|f\|^2 = \int f^2$.
#
# ### Two spectra by hand
#
# The sawtooth is a function of $t = u + v$ with period 1, so it has a Fourier series:
#
# $$
# W = \frac12 + \sum_{k \ge 1} \frac{1}{\pi k} \cos\Big(2\pi k t + \frac\pi2\Big).
# $$
#
# Split the angle as $p + q$, with $p = 2\pi k u + \pi/4$ and $q = 2\pi k v + \pi/4$. Then $\cos(p + q) = \cos p \cos q - \sin p \sin q$ puts the series in the form {eq}`spectrum-expansion`. The eigenfunctions are the constant and the waves $\sqrt2 \cos p$ and $\sqrt2 \sin p$. The parabola works in the same way.
#
# | Graphon | Constant | Waves of frequency $k$ | Decay $\gamma$ |
# |---|---|---|---|
# | sawtooth | $1/2$ | $\pm 1 / (2\pi k)$ | 1 |
# | parabola | $1/3$ | $\pm 2 / (\pi k)^2$ | 2 |
#
# The **decay** $\gamma$ is the exponent in $|\omega_i| \approx c\, i^{-\gamma}$. The sawtooth has a jump and the parabola has only a corner: a smoother graphon decays faster.
#
# For any other graphon, `spectrum` diagonalises the operator on a grid. It confirms the table.

# %%
for graphon in graphons.values():
    on_grid, _ = graphon.spectrum(grid=512)
    assert np.allclose(np.sort(on_grid[:9]), np.sort(graphon.eigenvalues(9)), atol=2e-3)

# %% [markdown]
# (spectrum-convergence)=
# ## The large eigenvalues converge
#
# Two things separate $\bar A$ from $\mathbb{W}$. Write
#
# $$
# \bar A = P + \Delta, \qquad P = \mathbb{E}[\bar A \mid u].
# $$ (spectrum-split)
#
# The matrix $P$ has entries $W(u_i, u_j)/n$ off the diagonal: it is the operator seen at $n$ random positions. Its eigenvalues converge to the $\omega_i$ {cite:p}`koltchinskii2000`. To first order each is $\omega_i$ times the mean of $\varphi_i^2$ over the positions, so for a wave it has standard deviation $|\omega_i| / \sqrt{2n}$.
#
# The **edge noise** $\Delta$ holds the coin flips. Given the positions, its entries above the diagonal are independent, and the variances in one row add up to about $\nu / d$, where
#
# $$
# \nu = \int_0^1 W(u, v) \big(1 - \alpha_n W(u, v)\big) \, dv.
# $$
#
# For our two graphons $\nu$ is the same in every row. The norm of $\Delta$ is of order $d^{-1/2}$ once $d$ is at least $\log n$ {cite:p}`lei2015`. **Weyl's inequality** says that adding $\Delta$ to $P$ moves no eigenvalue by more than that norm. A large eigenvalue $\omega$ in fact moves far less: outwards, by about $\nu / (d\omega)$.
#
# So there is a scatter from the positions, and a shift from the coins. We measure them apart, for the lowest (most negative) eigenvalue of dense graphs.


# %%
def both_spectra(graphon, n):
    sample = graphon.sample(n, seed=rng)
    P = graphon.matrix(sample.latent) / n
    np.fill_diagonal(P, 0)
    return np.linalg.eigvalsh([P, sample.a_bar.toarray()])


rng, sizes = np.random.default_rng(0), np.array([50, 100, 150])
checks = {}
for name, graphon in graphons.items():
    lowest = [[both_spectra(graphon, n)[:, 0] for n in sizes] for _ in range(250)]
    of_P, of_A = np.transpose(lowest, (2, 0, 1))
    omega, nu = graphon.eigenvalues(3)[2], graphon.edge_variance(1)
    scatter, shift = abs(omega) / np.sqrt(2 * sizes), nu / (sizes * omega)
    checks[f"{name}: scatter"] = of_P.std(axis=0), scatter, "|ω|/√n", scatter * 2**0.5
    as_root = shift[1] * np.sqrt(100 / sizes)  # Right at n = 100, with the wrong power.
    checks[f"{name}: shift"] = (of_A - of_P).mean(axis=0), shift, "order 1/√n", as_root

# %% tags=["hide-input"]
result = against_formula(checks)
assert result["fits"].all() and not result["rival fits"].any()
table(result)

# %% [markdown]
# Both formulas fit, over 250 graphs at each of 50, 100 and 150 nodes. On dense graphs the scatter shrinks like $n^{-1/2}$ and the shift like $1/n$. Together they make the eigenvalues of $\bar A$ converge, and we follow five of them.

# %% tags=["hide-input", "remove-output"]
sizes, limits = [100, 200, 400, 800], np.sort(SAWTOOTH.eigenvalues(5))
dense = [[SAWTOOTH.sample(n, seed=rng).a_bar for n in sizes] for _ in range(10)]
ends = np.array(
    [
        [np.linalg.eigvalsh(A.toarray())[[0, 1, -3, -2, -1]] for A in row]
        for row in dense
    ]
)
error = np.sqrt(np.mean((ends - limits) ** 2, axis=0))
assert (error[-1] < error[0] / 2).all()

fig, ax = plt.subplots()
for i, limit in enumerate(limits):
    ax.axhline(limit, color=COLORS["grey"], linestyle="--", linewidth=1)
    ax.semilogx(
        sizes, ends[:, :, i].T, "_", color=COLORS["blue"], markersize=14, alpha=0.5
    )
ax.minorticks_off()
ax.set(xlabel="nodes $n$", ylabel="eigenvalue", xticks=sizes, xticklabels=sizes)
figure("spectrum_limits", fig)

# %% [markdown]
# :::{glue:figure} spectrum_limits
# :name: fig-spectrum-limits
# :alt: Five rows of marks tighten around five dashed levels as the number of nodes grows.
#
# **The extreme eigenvalues settle on the graphon's.** Marks are 10 dense sawtooth graphs at each size, and dashed lines are the $\omega_i$. In small graphs the shift pushes the weaker eigenvalues away from zero.
#
# :::
#
# (spectrum-bulk)=
# ## The bulk and its outliers
#
# The noise $\Delta$ has $n$ eigenvalues of its own, and they do not sit at zero. When every row has the same $\nu$ and the degrees are large, Wigner's semicircle law says that their histogram is a half-ellipse, the **bulk**, out to the edge
#
# $$
# b = 2 \sqrt{\nu / d}.
# $$ (spectrum-edge)
#
# An eigenvalue $\omega$ of the graphon shows up as an **outlier** if $|\omega| > b/2$. It then appears near $\omega + b^2 / (4\omega)$, pushed outwards by the noise {cite:p}`benaych2011`. Weaker ones are swallowed by the bulk.

# %%
n = 1200
spectra = {
    d: np.linalg.eigvalsh(SAWTOOTH.sample(n, d / n, seed=0).a_bar.toarray())
    for d in (4, 10, 25, 50, 100, 200, 400, 800, 1200)
}

# %% [markdown]
# Move the slider left to thin the graph. The graphon stays the same.


# %% tags=["hide-input"]
def draw(d):
    a, b = spectra[d], SAWTOOTH.bulk_edge(n, d)
    fig, (top, bottom) = plt.subplots(
        2, sharex=True, height_ratios=[2, 1], figsize=(6.4, 3.8)
    )
    x = np.linspace(-b, b, 200)
    top.hist(
        a,
        np.linspace(-1.3 * b, 1.3 * b, 40),
        density=True,
        color=COLORS["sky"],
        label="eigenvalues",
    )
    top.plot(
        x,
        2 * np.sqrt(1 - (x / b) ** 2) / (np.pi * b),
        color=COLORS["black"],
        label="semicircle",
    )
    top.set(ylabel="density", xlim=(-0.6, 0.7))
    top.legend(loc="upper right")
    bottom.axvspan(-b, b, color=COLORS["sky"], alpha=0.25, linewidth=0)
    bottom.eventplot(
        [SAWTOOTH.eigenvalues(99), a],
        colors=[COLORS["red"], COLORS["blue"]],
        linelengths=0.7,
        linewidths=1,
    )
    bottom.set(yticks=[0, 1], yticklabels=["graphon", "graph"], xlabel="eigenvalue")
    return fig


slider(
    draw,
    list(spectra)[1:],
    "degree scale d = {}",
    alt="The spectrum of a sampled graph: a semicircular bulk with outliers",
    start=5,
)

# %% [markdown]
# **The sparser the graph, the more of the graphon the bulk hides.** The upper panel is a histogram of the eigenvalues of $\bar A$ for the sawtooth on 1,200 nodes, under the predicted semicircle. The lower panel marks every eigenvalue of the graph and of the graphon. At $d = 25$ only the constant, $\omega_1 = 1/2$, stands well clear.
#
# The predictions are quantitative. We follow the second eigenvalue, $\omega_2 = 1/(2\pi)$, through the graphs of the slider in which it is an outlier. The edge is tested by the 30th highest eigenvalue, which the semicircle puts at $0.88\,b$.

# %% tags=["hide-input"]
degrees, omega = np.array(list(spectra)[2:]), SAWTOOTH.eigenvalues(2)[1]
b = np.array([SAWTOOTH.bulk_edge(n, d) for d in degrees])
second, inside = np.array([spectra[d][[-2, -30]] for d in degrees]).T
quantile = semicircular.isf(30 / n)
result = against_formula(
    {
        "second eigenvalue": (second, omega + b**2 / (4 * omega), "no shift", omega),
        "edge": (inside, quantile * b, "ν = 1/2", quantile * np.sqrt(2 / degrees)),
    }
)
assert result["fits"].all() and not result["rival fits"].any()
assert omega > b.max() / 2 and round(quantile, 2) == 0.88
table(result)

# %% [markdown]
# Both fit, from $d = 25$ to the dense graph. The second rival forgets the factor $1 - \alpha_n W$ in $\nu$.
#
# For the shape of the bulk, we measure the largest gap between the distribution function of the eigenvalues and that of the semicircle. There are two controls, which ought to fail: a graph too sparse for the law, and the product graphon, whose rows have unequal variances.


# %% tags=["hide-input"]
def semicircle_gap(a, edge):
    return kstest(a / edge, semicircular.cdf).statistic


def spectrum_of(graphon, d):
    return np.linalg.eigvalsh(graphon.sample(n, d / n, seed=0).a_bar.toarray())


product_edge = 2 * np.sqrt((1 / 4 - 100 / n / 9) / 100)  # From the mean of nu.
gaps = {
    "sawtooth, d = 100": semicircle_gap(spectra[100], SAWTOOTH.bulk_edge(n, 100)),
    "parabola, d = 100": semicircle_gap(
        spectrum_of(PARABOLA, 100), PARABOLA.bulk_edge(n, 100)
    ),
    "control: sawtooth, d = 4": semicircle_gap(spectra[4], SAWTOOTH.bulk_edge(n, 4)),
    "control: product, d = 100": semicircle_gap(
        spectrum_of(Graphon(np.multiply), 100), product_edge
    ),
}
assert [gap < 0.02 for gap in gaps.values()] == [True, True, False, False]
table(pd.DataFrame({"gap from the semicircle": gaps}), ".3f")

# %% [markdown]
# The semicircle fits our two graphons and misses both controls. It is a good picture but not a general law, so the theorems ahead do not assume it: they use only a bound on the fourth powers of the noise eigenvalues, which holds for every graphon.
#
# (spectrum-freedom)=
# ## Degrees of freedom
#
# An estimator must decide which eigenvalues to trust. Suppose that it trusts those with $\omega_i^2$ above a level $\lambda$. A soft count of them is the **degrees of freedom**
#
# $$
# N(\lambda) = \sum_i \frac{\omega_i^2}{\omega_i^2 + \lambda}.
# $$ (spectrum-n)
#
# Each term is near 1 if $\omega_i^2 \gg \lambda$ and near 0 if $\omega_i^2 \ll \lambda$. So $N(\lambda)$ is the effective number of parameters at resolution $\lambda$.
#
# :::{prf:lemma} Decay controls the degrees of freedom
# :label: spectrum-decay
#
# If $|\omega_i| \le c\, i^{-\gamma}$ with $\gamma > 1/2$, then
#
# $$
# N(\lambda) \le \frac{2\gamma}{2\gamma - 1} \Big(\frac{c^2}{\lambda}\Big)^{1/(2\gamma)}.
# $$
#
# :::
#
# :::{prf:proof}
#
# Let $i_0 = (c^2/\lambda)^{1/(2\gamma)}$, the index at which the bound on $\omega_i^2$ crosses $\lambda$. Term $i$ is at most $\min(1, (i_0/i)^{2\gamma})$. This decreases in $i$, so the sum is at most the integral from 0 to $\infty$, which is $i_0 + i_0 / (2\gamma - 1)$.
#
# :::
#
# The exponent should be $-1/2$ for the sawtooth and $-1/4$ for the parabola. An exponent is a slope on logarithmic axes, and we read it from the sum itself, between $\lambda = 10^{-8}$ and $10^{-6}$.

# %% tags=["hide-input"]
slopes = {}
for name, graphon in graphons.items():
    low, high = degrees_of_freedom(graphon.eigenvalues() ** 2, [1e-8, 1e-6])
    slope = np.log10(high / low) / 2
    slopes[name] = {"lemma": -0.5 / graphon.decay, "slope of the sum": slope}
    assert abs(slope + 0.5 / graphon.decay) < 0.01
table(pd.DataFrame(slopes).T, ".3f")

# %% [markdown]
# Now make the same count with the eigenvalues of a sampled graph in place of the graphon's.

# %% tags=["hide-input", "remove-output"]
fig, ax = plt.subplots()
fine = np.geomspace(1e-6, 1e-2, 50)
for (name, graphon), style in zip(graphons.items(), ["--", ":"], strict=True):
    count = degrees_of_freedom(graphon.eigenvalues() ** 2, fine)
    ax.loglog(fine, count, style, label=name)
for d, color, style in [(1200, "green", "-"), (100, "red", "-.")]:
    ax.plot(
        fine,
        degrees_of_freedom(spectra[d] ** 2, fine),
        style,
        color=COLORS[color],
        label=f"sawtooth sample, $d = {d}$",
    )
ax.set(xlabel=r"level $\lambda$", ylabel="degrees of freedom")
fig.legend(loc="outside upper center", ncols=2)
figure("spectrum_freedom", fig)

# %% tags=["remove-cell"]
true_count, graph_count = (
    degrees_of_freedom(e**2, 0.01) for e in (SAWTOOTH.eigenvalues(), spectra[100])
)
assert graph_count > 20 * true_count
quote(spectrum_true_count=float(true_count), spectrum_graph_count=float(graph_count))

# %% [markdown]
# :::{glue:figure} spectrum_freedom
# :name: fig-spectrum-freedom
# :alt: Two straight lines for the graphons' degrees of freedom, and two much higher curves for sampled graphs.
#
# **A graph has far more degrees of freedom than its graphon.** The two straight lines are $N(\lambda)$; the upper curves count the eigenvalues of $\bar A$ on 1,200 nodes. At $\lambda = 0.01$ the sawtooth has {glue:text}`spectrum_true_count:.1f` and its sample with $d = 100$ has {glue:text}`spectrum_graph_count:.0f`.
#
# :::
#
# Each noise eigenvalue is small, but there are nearly $n$ of them. An estimator built on $\bar A$ pays for them all, and that payment will be the third term of Theorem 1.
#
# ## Recap
#
# - $\bar A$ is a noisy copy of the operator $\mathbb{W}$, and its large eigenvalues converge to the $\omega_i$.
# - Edge noise forms a bulk of half-width $b = 2\sqrt{\nu/d}$, which hides the eigenvalues under $b/2$.
# - $N(\lambda)$ counts the eigenvalues with $\omega_i^2$ above about $\lambda$, and grows like $\lambda^{-1/(2\gamma)}$.
#
# ## Exercises
#
# :::{exercise}
# :label: spectrum-exercise-blocks
#
# Two equal blocks link with probability $p$ inside and $q$ across. Find the eigenvalues. On a very sparse graph, how large must $d$ be for the communities to appear as an outlier when $p = 0.6$ and $q = 0.4$? Test your answer.
#
# :::
#
# :::{solution-start} spectrum-exercise-blocks
# :class: dropdown
# :::
#
# The constant has eigenvalue $(p + q)/2$, and the function that is $+1$ on one block and $-1$ on the other has $(p - q)/2$. With $\alpha_n$ small, $\nu = (p + q)/2$, and $\omega_2 > b/2$ becomes $d > 2(p + q)/(p - q)^2 = 50$. We correlate the second eigenvector with the blocks on either side of that value.

# %%
blocks = Graphon(lambda u, v: np.where((u < 0.5) == (v < 0.5), 0.6, 0.4))
for d in (25, 100):
    sample = blocks.sample(5000, d / 5000, seed=0)
    second = eigsh(sample.a_bar, 2, which="LA", v0=np.ones(5000))[1][:, 0]
    match = abs(np.corrcoef(second, sample.latent < 0.5)[0, 1])
    assert (match > 0.3) == (d > 50)
    print(f"d = {d}: correlation {match:.2f}")

# %% [markdown]
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: spectrum-exercise-closed-form
#
# Find the sawtooth's $N(\lambda)$ in closed form, using
#
# $$
# \sum_{k \ge 1} \frac{2q^2}{q^2 + \pi^2 k^2} = q \coth q - 1.
# $$
#
# :::
#
# :::{solution-start} spectrum-exercise-closed-form
# :class: dropdown
# :::
#
# With $q = 1/(2\sqrt\lambda)$, each wave contributes $q^2 / (q^2 + \pi^2 k^2)$ and the constant $1/(1 + 4\lambda)$. So $N(\lambda) = 1/(1 + 4\lambda) + q \coth q - 1$, which is close to $1/(2\sqrt\lambda)$ for small $\lambda$.

# %%
q = 1 / (2 * np.sqrt(0.01))
closed_form = 1 / 1.04 + q / np.tanh(q) - 1
by_sum = degrees_of_freedom(SAWTOOTH.eigenvalues() ** 2, 0.01)
assert np.isclose(closed_form, by_sum, rtol=1e-4)
print(f"closed form {closed_form:.3f}, sum {by_sum:.3f}")

# %% [markdown]
# :::{solution-end}
# :::
