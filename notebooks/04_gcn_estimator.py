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
# # Can a noisy graph clean a noisy signal?
#
# Each node reports a number, and the reports are noisy. The true values vary smoothly with the nodes' hidden positions, but we cannot see the positions. We see only a graph, whose edges are noisy too. How well can we do?
#
# [Osawa](../book/bibliography.md#source-papers) turned this into a precise problem, for the simplest graph network there is: one linear layer. This chapter sets up that model and its estimator, derives the closed form, and shows that training the network finds the same answer. The reading as a filter and the split into bias and variance are standard tools that we apply to it.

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
import torch
from torch_geometric.nn import GCNConv

from support.page import COLORS, figure, quote, slider, table, use_style
from support.theory import SAWTOOTH, exact_risk, ridge_path, ridge_response

use_style()

# %% [markdown]
# (gcn-model)=
# ## The model
#
# Draw positions $u_i$ and a graph from a graphon, as in {eq}`graphon-model`. Node $i$ then reports
#
# $$
# y_i = g_i + \varepsilon_i, \qquad g_i = \mathbb{W} f(u_i).
# $$ (gcn-observations)
#
# The noise terms $\varepsilon_i$ are independent of each other, of the positions and of the edges, with mean 0 and variance $\sigma^2$. We observe $y$ and $\bar A$, and want $g$.
#
# The assumption lies in the form $g = \mathbb{W} f$. The function $f$ is unknown and may be rough, but the truth has been averaged once by the graphon. If $f = \sum_i f_i \varphi_i$, then $g = \sum_i \omega_i f_i \varphi_i$: the signal is weak wherever the graphon's eigenvalue is small. That is what **smooth** means here.
#
# On the sawtooth, the step $f = \operatorname{sign}(u - 1/2)$ is averaged into the V shape $g = |u - 1/2| - 1/4$.

# %%
n, d, sigma = 1000, 500, 0.5
sample = SAWTOOTH.sample(n, alpha=d / n, seed=0)
u, a_bar = sample.latent, sample.a_bar.toarray()

g = np.abs(u - 0.5) - 0.25
assert np.allclose(g, SAWTOOTH.apply(lambda v: np.sign(v - 0.5), u), atol=1e-3)

rng = np.random.default_rng(2)
y = g + sigma * rng.standard_normal(n)

# %% tags=["hide-input", "remove-output"]
order = np.argsort(u)
fig, (left, right) = plt.subplots(1, 2, sharey=True)
left.plot(y, ".", color=COLORS["grey"], markersize=2)
left.set(xlabel="node number", ylabel="report $y_i$", title="what we see")
right.plot(u, y, ".", color=COLORS["grey"], markersize=2)
right.plot(u[order], g[order], color=COLORS["black"], label="truth $g$")
right.set(xlabel="hidden position $u$", title="what is there")
right.legend(loc="upper center")
figure("gcn_data", fig)

# %% [markdown]
# :::{glue:figure} gcn_data
# :name: fig-gcn-data
# :alt: Two scatter plots of the same reports. By node number they show no pattern; by hidden position they follow a shallow V.
#
# **The signal is faint, and invisible without the positions.** The same 1,000 reports, by node number and by hidden position. The estimator sees the left panel and the graph, never the right.
#
# :::
#
# (gcn-closed-form)=
# ## The estimator
#
# Since $g = \mathbb{W} f$ and $\bar A$ imitates $\mathbb{W}$, it is natural to look for a fit of the form $\bar A h$. This is one GCN layer with no ReLU, whose input $h$ is learned.
#
# The tempting choice is the $h$ that fits best. But $\bar A$ is usually invertible, so $h = \bar A^{-1} y$ fits perfectly and returns all the noise. It does so with an enormous $h$, whereas the true $f$ is of modest size. So we charge for size, with a **penalty** $\lambda > 0$:
#
# $$
# \hat h = \arg\min_h \; \|y - \bar A h\|^2 + \lambda \|h\|^2.
# $$ (gcn-objective)
#
# :::{prf:proposition} The GCN estimator
# :label: gcn-estimator
#
# The minimiser is $\hat h = (\bar A^2 + \lambda I)^{-1} \bar A y$. The fit is $\hat g = \bar A \hat h = S y$, where
#
# $$
# S = \bar A^2 (\bar A^2 + \lambda I)^{-1}.
# $$
#
# :::
#
# :::{prf:proof}
#
# As $\bar A$ is symmetric, the gradient of the objective is $2(\bar A^2 + \lambda I) h - 2 \bar A y$. The matrix $\bar A^2 + \lambda I$ is positive definite, so the objective is strictly convex and the one zero of the gradient is its minimiser. Functions of $\bar A$ commute, which gives $S$.
#
# :::
#
# Least squares with such a penalty is called **ridge regression**, here with the columns of $\bar A$ as predictors. We solve it directly, and compare with the package's `ridge_path`.

# %%
penalty = 0.01
h_hat = np.linalg.solve(a_bar @ a_bar + penalty * np.eye(n), a_bar @ y)
g_hat = a_bar @ h_hat


def distance(fit):
    return np.linalg.norm(fit - g_hat) / np.linalg.norm(g_hat)


assert distance(ridge_path(sample.a_bar, y, [penalty])[0]) < 1e-6
errors = {"raw reports": y - g, "their mean": y.mean() - g, "GCN estimator": g_hat - g}
errors = pd.DataFrame(
    {"mean squared error": {k: np.mean(e**2) for k, e in errors.items()}}
)
assert errors.iloc[:, 0].idxmin() == "GCN estimator"
table(errors, ".4f")

# %% [markdown]
# The graph has removed nearly all of the noise, and has found a shape that the plain mean cannot.
#
# (gcn-filter)=
# ## The estimator is a filter
#
# Let $\bar A$ have eigenvalues $a_i$ and orthonormal eigenvectors $v_i$. Then
#
# $$
# \begin{gathered}
# \hat g = \sum_i S(a_i) \, (v_i^\top y) \, v_i, \\
# S(a) = \frac{a^2}{a^2 + \lambda}.
# \end{gathered}
# $$ (gcn-response)
#
# The estimator splits $y$ along the eigenvectors, keeps the parts with $|a| \gg \sqrt\lambda$, and discards those with $|a| \ll \sqrt\lambda$. It should keep the outliers of [Chapter 3](03_spectrum.ipynb) and discard the bulk. Move the slider to see how well any one $\lambda$ can do both.

# %%
a, v = np.linalg.eigh(a_bar)
lambdas = np.array([1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1])
fits = dict(zip(lambdas, ridge_path(sample.a_bar, y, lambdas), strict=True))


# %% tags=["hide-input"]
def draw(penalty):
    fig, (left, right) = plt.subplots(1, 2)
    x, edge = np.linspace(-0.25, 0.55, 400), SAWTOOTH.bulk_edge(n, d)
    response = ridge_response([penalty])
    left.axvspan(-edge, edge, color=COLORS["sky"], alpha=0.25, linewidth=0)
    left.plot(x, response(x)[0], color=COLORS["grey"], linewidth=1)
    left.plot(a, response(a)[0], ".", color=COLORS["blue"])
    left.set(
        xlabel="eigenvalue $a$",
        ylabel="share kept, $S(a)$",
        ylim=(-0.03, 1.03),
        title="filter (bulk shaded)",
    )
    right.plot(u, fits[penalty], ".", color=COLORS["blue"], markersize=2)
    right.plot(u[order], g[order], color=COLORS["black"])
    error = np.mean((fits[penalty] - g) ** 2)
    right.set(
        xlabel="hidden position $u$",
        ylabel="fit and truth",
        ylim=(-0.8, 0.8),
        title=f"squared error {error:.4f}",
    )
    return fig


slider(
    draw,
    lambdas,
    "penalty λ = {:g}",
    alt="The ridge filter beside the fit that it gives",
    start=4,
)

# %% [markdown]
# **A small penalty lets the bulk through; a large one flattens the signal.** Left: the filter, with a dot at each eigenvalue of $\bar A$. Right: the fit (dots) and the truth (line).
#
# (gcn-bias-variance)=
# ## Bias and variance
#
# We judge a fit by its **risk**: the squared error per node, averaged over the noise with the positions and the graph held fixed.
#
# $$
# R = \frac1n \, \mathbb{E}_\varepsilon \|g - \hat g\|^2.
# $$ (gcn-risk)
#
# :::{prf:lemma} Risk of a linear smoother
# :label: gcn-decomposition
#
# Let $\hat g = S y$, where the noise is independent of $g$ and of the symmetric matrix $S$. Writing $\operatorname{tr}$ for the trace,
#
# $$
# R = \underbrace{\frac1n \|(I - S) g\|^2}_{\text{bias}} + \underbrace{\frac{\sigma^2}{n} \operatorname{tr} S^2}_{\text{variance}}.
# $$
#
# :::
#
# :::{prf:proof}
#
# The error is $g - \hat g = (I - S) g - S \varepsilon$. When we square it, the cross term has mean zero, and $\mathbb{E} \|S \varepsilon\|^2 = \sigma^2 \sum_{ij} S_{ij}^2 = \sigma^2 \operatorname{tr} S^2$.
#
# :::
#
# The **bias** (we always mean its square) is the signal that the filter throws away. The **variance** is the noise that it keeps. Both can be computed exactly from the spectrum, so no experiment in the next chapters needs to simulate noise. We do simulate it once, to test the lemma.

# %%
grid = np.geomspace(1e-4, 1, 41)
risk = exact_risk(a_bar, g, ridge_response(grid), sigma)

noisy = g + sigma * rng.standard_normal((200, n))
losses = np.array(
    [
        np.mean(((noisy @ v * kept) @ v.T - g) ** 2, axis=1)
        for kept in ridge_response(grid[::5])(a)
    ]
)
simulated, standard_error = losses.mean(axis=1), losses.std(axis=1) / np.sqrt(200)
assert np.all(np.abs(simulated - risk.total[::5]) < 4 * standard_error)

# %% tags=["hide-input", "remove-output"]
fig, ax = plt.subplots()
ax.loglog(grid, risk.bias, "--", label="bias")
ax.loglog(grid, risk.variance, "-.", label="variance")
ax.loglog(grid, risk.total, color=COLORS["black"], label="risk")
ax.loglog(grid[::5], simulated, "o", color=COLORS["red"], label="simulated")
ax.set(xlabel=r"penalty $\lambda$", ylabel="squared error per node", ylim=(1e-4, 0.4))
fig.legend(loc="outside upper center", ncols=4)
figure("gcn_tradeoff", fig)

# %% tags=["remove-cell"]
quote(gcn_best_penalty=grid[risk.total.argmin()], gcn_best_risk=risk.total.min())

# %% [markdown]
# :::{glue:figure} gcn_tradeoff
# :name: fig-gcn-tradeoff
# :alt: Bias rises and variance falls with the penalty. Their sum is U shaped, and simulated points lie on it.
#
# **The best penalty balances lost signal against kept noise.** Curves come from the lemma, and dots are means over 200 noise draws. The least risk is {glue:text}`gcn_best_risk:.4f`, at $\lambda$ = {glue:text}`gcn_best_penalty:.3f`, against $\sigma^2 = 0.25$ for the raw reports.
#
# :::
#
# (gcn-training)=
# ## A trained network finds the same answer
#
# Is this really a GCN? Give each node its own indicator as a feature, so that $X = I$. A linear layer with one output then computes $\bar A X \Theta = \bar A \Theta$, and its weights $\Theta$ are our $h$. The penalty is what deep-learning libraries call weight decay.
#
# We build that layer in PyTorch Geometric, with edge weights $1/d$ in place of its own normalisation, and train it by plain gradient descent.

# %%
edges = torch.tensor(np.array(a_bar.nonzero()))
weights = torch.full((edges.shape[1],), 1 / d, dtype=torch.float64)
indicators, target = torch.eye(n, dtype=torch.float64), torch.tensor(y)


def train(weight_decay, steps, step_size=6):
    layer = GCNConv(n, 1, normalize=False, bias=False).double()
    torch.nn.init.zeros_(layer.lin.weight)
    optimizer = torch.optim.SGD(
        layer.parameters(), step_size, weight_decay=weight_decay
    )
    for _ in range(steps):
        optimizer.zero_grad()
        output = layer(indicators, edges, weights)[:, 0]
        ((output - target).square().sum() / 2).backward()
        optimizer.step()
        yield output.detach().numpy()


# %% [markdown]
# We can also predict the speed. Each step multiplies the error along eigenvector $i$ by $1 - 6(a_i^2 + \lambda)$, since our step size is 6. No $|a_i|$ is much above $1/2$, so the slowest directions are those with $a_i \approx 0$, and the error must fall at least as fast as $(1 - 6\lambda)^{\text{steps}}$. As a control, we train again without weight decay.

# %%
with_decay = np.array([distance(output) for output in train(penalty, steps=220)])
without = np.array([distance(output) for output in train(0, steps=100)])
predicted = (1 - 6 * penalty) ** np.arange(220)
assert with_decay[-1] < 1e-6 and np.all(with_decay <= predicted + 1e-12)
assert without[-1] > 0.5

# %% tags=["hide-input", "remove-output"]
fig, ax = plt.subplots()
ax.semilogy(with_decay, label="weight decay $\\lambda$")
ax.semilogy(
    predicted,
    "--",
    color=COLORS["black"],
    linewidth=1,
    label=r"$(1 - 6\lambda)^{\mathrm{steps}}$",
)
ax.semilogy(without, "-.", label="control: no weight decay")
ax.set(xlabel="gradient steps", ylabel="relative distance from closed form")
ax.legend(loc="lower left")
figure("gcn_descent", fig)

# %% tags=["remove-cell"]
quote(gcn_final_distance=with_decay[-1])

# %% [markdown]
# :::{glue:figure} gcn_descent
# :name: fig-gcn-descent
# :alt: With weight decay the distance falls in a straight line below the predicted one. Without it the distance dips and then grows.
#
# **Gradient descent on the network converges to the closed form.** After 220 steps the relative distance is {glue:text}`gcn_final_distance:.0e`. Without weight decay the network passes nearby and goes on to fit the noise.
#
# :::
#
# So theorems about the closed form are theorems about this trained network.
#
# (gcn-computing)=
# ## Large graphs
#
# Dense algebra costs $n^3$, and even forming $\bar A^2$ fills in a sparse matrix. `ridge_path` uses only products with $\bar A$. The Lanczos method builds, from $k$ such products, an orthonormal basis $Q$ for the span of $y, \bar A y, \dots, \bar A^{k-1} y$ in which $\bar A$ becomes a small tridiagonal matrix $T$. Then
#
# $$
# S(\bar A) \, y \approx \|y\| \, Q \, S(T) \, e_1,
# $$
#
# where $e_1$ is the first unit vector. The basis does not depend on $\lambda$, so a whole path of penalties costs no more products than its smallest. The solver stops when a bound on its relative error is under $10^{-6}$.

# %%
large = SAWTOOTH.sample(100_000, alpha=0.002, seed=0)
truth = np.abs(large.latent - 0.5) - 0.25
path = ridge_path(large.a_bar, truth + sigma * rng.standard_normal(100_000), grid[10:])
large_error = np.mean((path - truth) ** 2, axis=1).min()
assert large_error > risk.total.min()

# %% tags=["remove-cell"]
quote(gcn_large_error=large_error)

# %% [markdown]
# This graph has a hundred times as many nodes as our first, yet its least error, {glue:text}`gcn_large_error:.4f`, is *higher* than {glue:text}`gcn_best_risk:.4f`. Its degree scale is 200 where the first had 500. More nodes did not make up for fewer neighbours, and [Chapter 5](05_theorem_1.ipynb) says why.
#
# ## Recap
#
# - The truth is $g = \mathbb{W} f$, and the estimator is ridge regression on $\bar A$.
# - It filters the spectrum by $a^2 / (a^2 + \lambda)$, and its risk is exactly bias plus variance.
# - A one-layer linear GCN with weight decay converges to it.
#
# ## Exercises
#
# :::{exercise}
# :label: gcn-exercise-scale
#
# In practice nobody tells us $\alpha_n$, so we cannot form $\bar A$. Show that the raw matrix $A$ gives the same fit with another penalty.
#
# :::
#
# :::{solution-start} gcn-exercise-scale
# :class: dropdown
# :::
#
# Multiplying the top and bottom of $S$ by $d^2$ gives $A^2 (A^2 + d^2 \lambda I)^{-1}$. Not knowing $\alpha_n$ only rescales a penalty that had to be tuned anyway.

# %%
raw = ridge_path(sample.adjacency, y, [d**2 * penalty])[0]
assert distance(raw) < 1e-6
print(f"relative distance {distance(raw):.0e}")

# %% [markdown]
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: gcn-exercise-tuning
#
# The best penalty above was found with the truth in hand. Generalised cross-validation instead minimises $\|y - Sy\|^2 / (1 - \operatorname{tr} S / n)^2$, which needs only the data. How much risk does that cost here?
#
# :::
#
# :::{solution-start} gcn-exercise-tuning
# :class: dropdown
# :::

# %%
residual = np.sum((y - ridge_path(a_bar, y, grid)) ** 2, axis=1)
chosen = np.argmin(residual / (1 - ridge_response(grid)(a).mean(axis=1)) ** 2)
print(f"chosen penalty {grid[chosen]:.4f}, risk {risk.total[chosen]:.4f}")
print(f"best penalty   {grid[risk.total.argmin()]:.4f}, risk {risk.total.min():.4f}")
extra = risk.total[chosen] / risk.total.min() - 1
assert extra < 0.25

# %% tags=["remove-cell"]
quote(gcn_extra=100 * extra)

# %% [markdown]
# It costs {glue:text}`gcn_extra:.0f`% more risk, for this draw of the noise. The risk is flat near its least value, so a rough choice of the penalty is enough.
#
# :::{solution-end}
# :::
