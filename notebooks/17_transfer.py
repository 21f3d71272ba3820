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
# # Train small, run large
#
# The weights of a graph network do not depend on the number of nodes. So we can train on a thousand nodes and run on a million. Will the answers still be right?
#
# If both graphs come from one graphon, both outputs are noisy copies of one limit, the network run on the graphon itself. This **transfer** is the best-known use of graphons in the field. {cite:t}`ruiz2020` prove it for weighted graphs read off a graphon, and {cite:t}`keriven2020` for random graphs whose degrees grow at least like $\log n$. This book adds a short bound for polynomial filters that holds at a fixed degree too, and tests of its level. As in Part I, the error is set by $d$ and not by $n$.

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

from support.experiments import recorded
from support.experiments.reach import TRAINING, convolved, train_small
from support.levels import against_formula, draw_levels
from support.page import COLORS, figure, quote, table, use_style
from support.theory import SAWTOOTH

use_style()

# %% [markdown]
# (transfer-rate)=
# ## A polynomial filter
#
# Each node has an input that depends on its position, $f(u_i)$, and $\mathbf f$ is the vector of these. A **polynomial filter** with coefficients $c_0, \dots, c_K$ can be run on the graph or on the graphon:
#
# $$
# \sum_k c_k \bar A^k \mathbf f \qquad \text{or} \qquad \sum_k c_k \mathbb{W}^k f.
# $$ (transfer-filter)
#
# The **gap** is the squared difference between the first at node $i$ and the second at $u_i$, averaged over nodes, positions and edges.
#
# :::{prf:theorem} Transfer of a polynomial filter
# :label: transfer-theorem
#
# Draw a graph from any graphon, with $d \ge 4K^2$. Let $|f| \le B$ everywhere, and let the coefficients not depend on the graph. Then for every $n$ the filter's gap is at most
#
# $$
# \frac{10 B^2}{d} \Big(\sum_{k \le K} k |c_k|\Big)^2.
# $$
#
# :::
#
# :::{prf:proof}
#
# The root of the gap is a norm, so it is enough to bound the gap of $\bar A^k$ by $10 B^2 k^2/d$. Fix $u_i$, and put $g = \mathbb{W}^k f(u_i)$, so that $|g| \le B$. The output $Y = (\bar A^k \mathbf f)_i$ is a sum over walks of $k$ steps from $i$, and $Y^2$ is a sum over pairs of them. Treat both at once, as sums over $m = k$ or $m = 2k$ steps.
#
# *Every step reaches a new node.* There are $p_m n^m$ such choices, where $p_m = \prod_{j \le m} (1 - j/n)$. Their positions and edges are independent, so they contribute exactly $p_k g$ to $\mathbb{E} Y$, and $p_{2k} g^2$ to $\mathbb{E} Y^2$.
#
# *Some $j \ge 1$ steps reach a node already seen.* There are $\binom mj$ ways to say which, and at most $m$ destinations for each. Each other step has at most $n$ destinations and needs a new edge, of chance at most $\alpha_n$. After dividing by $d^m$, the total is at most $B$, or $B^2$, times
#
# $$
# e_m = \sum_{j \ge 1} \binom mj \Big(\frac md\Big)^j \le \exp\Big(\frac{m^2}{d}\Big) - 1.
# $$
#
# *Assemble.* Since $p_{2k} \le p_k^2$,
#
# $$
# \mathbb{E} (Y - g)^2 \le B^2 \big[(1 - p_k)^2 + e_{2k} + 2e_k\big].
# $$
#
# Put $z = k^2/d \le 1/4$. Then $1 - p_k \le k^2/n \le z$, and by convexity $e_{2k} \le 7z$ and $e_k \le 1.2z$. The bracket is under $10z$.
#
# :::
#
# So the outputs converge to the graphon's if $d$ grows, however slowly. If it does not, they do not.
#
# :::{prf:proposition} A fixed degree leaves a fixed gap
# :label: transfer-floor
#
# For any graphon, any $n$ and any $f$ with $\|f\| < \infty$, the gap of one convolution is exactly
#
# $$
# \frac{n - 1}{nd} \int \mathbb{W}(f^2) - \frac{n - 2}{n^2} \|\mathbb{W} f\|^2.
# $$
#
# :::
#
# :::{prf:proof}
#
# Fix $u_i$, and put $g = \mathbb{W} f(u_i)$. The output is a sum of $n - 1$ independent terms $A_{ij} f(u_j)/d$. Each has mean $g/n$ and second moment $\mathbb{W}(f^2)(u_i)/(nd)$. Add their variances to the square of the bias, $g/n$, and average over $u_i$.
#
# :::
#
# As $n$ grows with $d$ fixed, this tends to $\int \mathbb{W}(f^2) / d$, which is not zero unless $f$ vanishes wherever there are edges. A node averages over its neighbours, and a larger graph gives it no more of them.
#
# (transfer-test)=
# ## The gap, measured
#
# Take the sawtooth and its first wave $f = \varphi_2$, with eigenvalue $\omega = 1/(2\pi)$. Every row of this graphon has mean $1/2$, so $\int \mathbb{W}(f^2) = 1/2$. For two convolutions, {ref}`transfer-exercise-two` finds the gap on a graph with many more nodes than neighbours:
#
# $$
# \frac{\omega^2}{2d} + \frac{2\omega^2 + 1/2}{d^2} + \frac{1}{2d^3}.
# $$ (transfer-two)
#
# We grow the graph a hundredfold in two ways: with $d = \sqrt{n/10}$, and with $d = 10$. Small graphs are drawn many times, so that each gap is a mean over at least 50,000 nodes.

# %%
omega = SAWTOOTH.eigenvalues(2)[1]


def gaps(n, d, seed):
    sample = SAWTOOTH.sample(n, d / n, seed)
    a_bar, f = sample.a_bar, SAWTOOTH.eigenfunctions(sample.latent, 2)[:, 1]
    errors = [a_bar @ f - omega * f, a_bar @ (a_bar @ f) - omega**2 * f]
    return np.mean(np.square(errors), axis=1)


def formulas(n, d):
    once = (n - 1) / (2 * n * d) - (n - 2) * omega**2 / n**2
    return once, omega**2 / (2 * d) + (2 * omega**2 + 0.5) / d**2 + 0.5 / d**3


sizes = np.array([1000, 3000, 10_000, 30_000, 100_000])
sweeps = {"growing d": np.sqrt(sizes / 10), "d = 10": np.full(5, 10.0)}
measured = {
    name: np.transpose(
        [
            np.mean([gaps(n, d, seed) for seed in range(1 + 50_000 // n)], axis=0)
            for n, d in zip(sizes, degrees, strict=True)
        ]
    )
    for name, degrees in sweeps.items()
}

# %% [markdown]
# The rival for one convolution is a gap that starts at the same level and falls like $1/n$. For two, it is the first term of {eq}`transfer-two` alone.

# %% tags=["hide-input"]
checks = {}
for name, d in sweeps.items():
    (once, twice), (first, second) = measured[name], formulas(sizes, d)
    checks[f"once, {name}"] = once, first, "1/n", first[0] * sizes[0] / sizes
    checks[f"twice, {name}"] = twice, second, "first term", omega**2 / (2 * d)
result = against_formula(checks)
assert result["fits"].all() and not result["rival fits"].any()
table(result)

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(1, 2, sharey=True)
for k, (ax, title) in enumerate(zip(axes, ["one convolution", "two"], strict=True)):
    for name, d in sweeps.items():
        draw_levels(ax, name, sizes, measured[name][k], formulas(sizes, d)[k])
    ax.set(xlabel="nodes $n$", title=title)
axes[0].set(ylabel="gap")
axes[0].legend(loc="lower left")
figure("transfer_gaps", fig)

# %% [markdown]
# :::{glue:figure} transfer_gaps
# :name: fig-transfer-gaps
# :alt: In both panels one line of marks falls as the number of nodes grows, and the other stays level.
#
# **The gap closes when the degree grows, and stays open when it does not.** Marks are measured, and lines are the formulas, with nothing fitted.
#
# :::
#
# The gap of two convolutions falls faster than $1/d$ here, because the second term of {eq}`transfer-two` still matters. At large $d$ the first term takes over, and both gaps have the theorem's rate.
#
# (transfer-network)=
# ## A network, from a thousand nodes to a million
#
# Give each node of a sawtooth graph one bit, $f = \operatorname{sign}(u - 1/2)$, and ask for its position $u$. The bit alone leaves a squared error of $1/48$. The graph can do better, since $\mathbb{W} f = |u - 1/2| - 1/4$ holds the rest of the answer.
#
# Our network has 16 hidden units. Each is a polynomial filter of degree 2, plus a constant, followed by ReLU. The output is a weighted sum of these, plus a constant. This is an ordinary two-layer perceptron on the three columns $\mathbf f$, $\bar A \mathbf f$ and $\bar A^2 \mathbf f$.
#
# ReLU never widens a difference. So the root of the network's gap is at most the sum of its filters' roots, each times the modulus of its output weight, and {prf:ref}`transfer-theorem` gives the rate $1/d$ again.
#
# We train it once, with Adam, on a graph with 1,000 nodes and $d = 20$. Then we run it on a new and larger graph. `convolved` returns the three columns, on the graph and on the graphon.

# %%
network = train_small(**TRAINING)

sample = SAWTOOTH.sample(10_000, alpha=160 / 10_000, seed=0)
on_graph, on_graphon = convolved(sample)
output, limit = network.predict(on_graph), network.predict(on_graphon)

# %% tags=["hide-input", "remove-output"]
order, sparse = np.argsort(sample.latent), SAWTOOTH.sample(10_000, 20 / 10_000, seed=0)
panels = {
    20: (sparse.latent, network.predict(convolved(sparse)[0])),
    160: (sample.latent, output),
}
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (d, dots) in zip(axes, panels.items(), strict=True):
    ax.plot(*dots, ".", color=COLORS["sky"], markersize=1)
    ax.plot(sample.latent[order], limit[order], color=COLORS["black"], label="limit")
    ax.plot([0, 1], [0, 1], "--", color=COLORS["red"], linewidth=1, label="truth")
    ax.set(xlabel="hidden position $u$", title=f"$d = {d}$")
axes[0].set(ylabel="the network's output")
axes[1].legend(loc="upper left")
figure("transfer_outputs", fig)

# %% [markdown]
# :::{glue:figure} transfer_outputs
# :name: fig-transfer-outputs
# :alt: Two clouds of points around one line that is flatter than the diagonal and jumps in the middle. The cloud for the larger degree is much narrower.
#
# **More neighbours pull the outputs onto the graphon's.** One network on two new graphs of 10,000 nodes. Its limit is not the truth: it learned on noisy inputs to shrink its answers towards the middle of each half.
#
# :::
#
# We can predict the gap's level from the weights. To first order, edge noise adds $\Delta \mathbf f$ to the second column, and $\Delta$ times the values of $\mathbb{W} f$ to the third. Let $J_1(u)$ and $J_2(u)$ be the network's slopes in those columns, at the graphon's inputs. When $d$ is large and $n$ is much larger, $d$ times the gap is about
#
# $$
# \iint W(u, v) \big[J_1(u) f(v) + J_2(u) \mathbb{W} f(v)\big]^2.
# $$ (transfer-level)

# %%
u, inputs = sample.latent[order][5::10], on_graphon[order][5::10]
slopes = [
    (network.predict(inputs + step) - network.predict(inputs - step)) / 2e-4
    for step in 1e-4 * np.eye(3)[1:]
]
level = np.mean(SAWTOOTH.matrix(u) * (inputs[:, :2] @ slopes) ** 2)

# %% [markdown]
# The recorded run takes the same network to a million nodes, on three new graphs for each size and degree scale. `python -m support reproduce transfer` repeats it.

# %% tags=["hide-input", "remove-output"]
rows = recorded("transfer")
same_graph = rows.query("n == 10_000 and d == 160 and split == 0")
assert np.isclose(np.mean((output - limit) ** 2), same_graph["gap"].item(), rtol=0.05)
means = rows.groupby(["n", "d"])[["gap", "error"]].mean()
gap, error = means["gap"].unstack(), means["error"].unstack()

fig, (left, right) = plt.subplots(1, 2)
for d, marker in zip(gap, "os^D", strict=True):
    draw_levels(left, f"$d = {d}$", gap.index, gap[d], np.full(len(gap), level / d))
    right.semilogx(error[d], marker + "-", markersize=4, linewidth=1)
limit_error = np.mean((limit - sample.latent) ** 2)
right.axhline(1 / 48, color=COLORS["grey"], linestyle=":", label="no graph")
right.axhline(limit_error, color=COLORS["black"], linestyle="--", lw=1, label="graphon")
left.set(xlabel="nodes $n$", ylabel="gap")
left.set_yticks([0.001, 0.002, 0.004, 0.008], [0.001, 0.002, 0.004, 0.008])
left.tick_params(which="minor", labelleft=False)
right.set(xlabel="nodes $n$", ylabel="squared error", ylim=(0, None))
fig.legend(loc="outside upper center", ncols=3)
figure("transfer_million", fig)

# %% tags=["remove-cell"]
assert abs(gap.loc[10**6] / gap.loc[10**4] - 1).max() < 0.1
assert error.loc[10**6, 160] < error.loc[10**6, 20] < 1.1 * error.loc[1000, 20]
quote(
    transfer_small=error.loc[1000, 20],
    transfer_large=error.loc[10**6, 20],
    transfer_dense=error.loc[10**6, 160],
    transfer_limit=limit_error,
)

# %% [markdown]
# :::{glue:figure} transfer_million
# :name: fig-transfer-million
# :alt: In both panels, four rows of marks stay level as the number of nodes grows. Rows for larger degrees lie lower.
#
# **The network runs about as well on a million nodes as on a thousand, and only the degree closes its gap.** Left: the gap, with lines from {eq}`transfer-level`. Right: the error in the positions. At the training degree it is {glue:text}`transfer_small:.4f` on a thousand new nodes and {glue:text}`transfer_large:.4f` on a million. With $d = 160$ it is {glue:text}`transfer_dense:.4f`, against {glue:text}`transfer_limit:.4f` on the graphon.
#
# :::
#
# We hold all sixteen gaps against the prediction. One rival falls like $1/n$, and the other like $1/\sqrt d$. Each starts from the gaps measured at the smallest $n$, or the smallest $d$.

# %% tags=["hide-input"]
n, d = np.meshgrid(gap.index, gap.columns, indexing="ij")
found = gap.to_numpy()
result = against_formula(
    {
        "gap, in n": (found, level / d, "1/n", found[0] * 1000 / n),
        "gap, in d": (found, level / d, "1/√d", found[:, :1] * np.sqrt(20 / d)),
    }
)
assert result["fits"].all() and not result["rival fits"].any()
table(result)

# %% [markdown]
# The prediction is least accurate where its assumptions are weakest. At the smallest $d$ the noise is large for a first-order formula. On a thousand nodes with the largest $d$, the sampling of the positions adds a gap of its own.
#
# Notice that transfer did not need convergence. At $d = 20$ the outputs never approach the graphon's, yet the error carries over, because a node's surroundings look alike in both graphs: they are nearly a random tree, as in [Chapter 16](16_label_reach.ipynb#reach-model).
#
# All of this assumes one graphon, inputs that follow the positions in the same way, and division by the right $d$. A small piece cut from a real network has lower degrees than the whole, and {ref}`transfer-exercise-scale` shows what forgetting that costs.
#
# ## Recap
#
# - A polynomial filter on a sampled graph is within order $1/d$, in mean square, of the same filter on the graphon. So is a network with one hidden layer of such filters.
# - At a fixed degree the gap stays open, however many nodes there are.
# - A network trained on a thousand nodes keeps its error on a million, and improves if the degree grows.
#
# ## Exercises
#
# :::{exercise}
# :label: transfer-exercise-two
#
# Derive {eq}`transfer-two`. As $n$ grows, the neighbours of a node at $u$ become a Poisson number of points, with density $d \, W(u, v)$. A sum over them has variance $d \int W(u, v) \, t(v) \, dv$, where $t(v)$ is the second moment of a term at $v$.
#
# :::
#
# :::{solution-start} transfer-exercise-two
# :class: dropdown
# :::
#
# The output is $1/d$ times a sum over neighbours. A neighbour at $v$ contributes $f(u)/d$ for the step back, and a sum over its own other neighbours, with mean $\omega f(v)$ and variance $\mathbb{W}(f^2)(v)/d$.
#
# The steps back bias the output by $f(u)/(2d)$, whose mean square is $1/(4d^2)$. The variance is
#
# $$
# \frac1d \iint W \Big[\Big(\omega f(v) + \frac{f(u)}{d}\Big)^2 + \frac{\mathbb{W}(f^2)(v)}{d}\Big].
# $$
#
# Rows of $W$ have mean $1/2$, and $\iint W f(u) f(v) = \omega$. So the integral is $\omega^2/2 + 2\omega^2/d + 1/(2d^2) + 1/(4d)$.
#
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: transfer-exercise-scale
#
# Run the network on the graph with $d = 160$, but keep dividing $A$ by the training graph's 20. Then mend it without being told $d$.
#
# :::
#
# :::{solution-start} transfer-exercise-scale
# :class: dropdown
# :::
#
# The convolved columns are 8 and 64 times too large, and the network does worse than the bit alone. On one graphon the mean degree is proportional to $d$, so the ratio of the two graphs' mean degrees gives the scale.

# %%
small = SAWTOOTH.sample(1000, 20 / 1000, seed=TRAINING["seed"])
growth = sample.adjacency.sum(axis=1).mean() / small.adjacency.sum(axis=1).mean()
errors = {}
for name, d in {"training d": 20, "estimated d": 20 * growth, "true d": 160}.items():
    guess = network.predict(on_graph * (160 / d) ** np.arange(3))
    errors[name] = np.mean((guess - sample.latent) ** 2)
assert errors["estimated d"] < 1.1 * errors["true d"] < 1 / 48 < errors["training d"]
table(pd.DataFrame(errors, index=["squared error"]), ".4f")

# %% [markdown]
# :::{solution-end}
# :::
