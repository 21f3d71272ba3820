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
# # Can the labels tell us how far to propagate?
#
# You have a graph, a table of features and two labels a class. You cannot spare a label for tuning. You do not even know whether linked nodes share a class, or whether the features help.
#
# This chapter builds one classifier for all these cases. It takes its estimator from Part I and its question from Part II. We fit Theorem 2's estimator several times, each time looking a different distance along the edges, and then let the labels decide between the fits. No network is trained. The result is {class}`~support.models.GraphGP`, the method behind {func}`support.classify`. We write all of it out, in dense algebra, and check each step against the package. Then we ask the same process which nodes to label.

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
from scipy.optimize import brentq
from scipy.special import betaln, expit, log_softmax, logit, softmax

from support import classify, suggest
from support.classifying import blend, method
from support.classifying.experts import Labelled
from support.classifying.views import canonical_order, describe
from support.datasets import toy_graph
from support.experiments import read_results, recorded, summarize
from support.experiments.beyond import BUDGETS, SEEN, UNSEEN
from support.experiments.few_labels import CELLS, PUBLISHED
from support.graph import Graph, compact, undirected
from support.models import GraphGP
from support.page import COLORS, figure, quote, table, use_style
from support.runner.records import SHIPPED
from support.splits import accuracy, sample_labels

use_style()

# %% [markdown]
# (classify-process)=
# ## From regression to classes
#
# The {prf:ref}`GCNII estimator <gcnii-estimator>` is $G(G + I)^{-1} y$. That is the posterior mean of a Gaussian process with covariance proportional to $G$, as [an exercise](06_gcnii_estimator.ipynb#gcnii-exercise-process) showed. Three changes turn it into a classifier.
#
# First, only the labelled nodes $S$ are observed. Gaussian conditioning then needs a system with one row for each label, however large the graph is.
#
# Second, there are $C$ signals, one for each class. The matrix $Y$ has a row for each label: 1 in its class's column and 0 elsewhere, less $1/C$. With covariance $K$, noise $\sigma^2$ and prior mean $M$, the scores of all nodes are {cite:p}`rasmussen2006`
#
# $$
# \begin{aligned}
# \hat g &= M + K_{\cdot S} \, Q \, (Y - M_S), \\
# Q &= (K_{SS} + \sigma^2 I)^{-1}.
# \end{aligned}
# $$ (classify-mean)
#
# A node is given the class with the highest score. For now $M = 0$.
#
# Third, the covariance. Theorem 2 adds a kernel from the graph to a kernel from the features. We also let the graph act on the features first, as a GCN does. Any such recipe gives each node a point $z_i$, and we call the recipe a **view**. Every view gets the noise $\sigma^2 = 0.3$ and the kernel
#
# $$
# K_{ij} = \exp\big(-\tfrac12 \|z_i - z_j\|^2\big).
# $$
#
# A node that a view knows nothing about, such as an isolated one among the links, is put at $z_i = 0$ and resembles no other.


# %%
C, NOISE = 3, 0.3  # All the graphs that we generate have three classes.


def kernel(a, b):
    squares = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.exp(-squares / 2) * np.outer(a.any(axis=1), b.any(axis=1))


def posterior_mean(z, labels, prior_mean=None):
    noise = NOISE if prior_mean is None else 0.7
    known = np.flatnonzero(labels >= 0)
    y = np.eye(C)[labels[known]] - 1 / C
    m = np.zeros((len(z), C)) if prior_mean is None else prior_mean
    k = kernel(z, z[known])
    return m + k @ np.linalg.solve(k[known] + noise * np.eye(len(y)), y - m[known])


# %% [markdown]
# (classify-views)=
# ## Six views of a node
#
# | View | A node is described by |
# |---|---|
# | own | Its features |
# | neighbours | The mean features of its neighbours, without its own |
# | near | The features after two steps of averaging, as in a GCN |
# | far | The features after ten steps of personalised PageRank |
# | links | The adjacency's leading eigenvectors, as in Theorem 1 |
# | degree | Its log degree, and the mean of its neighbours' |
#
# One kernel width is to serve them all. So each view's rows are scaled to unit length, centred and turned to their principal axes, and scaled again. With only a few columns, though, a row's length is part of what it says. So among $F$ columns, we first move each squared length a share $16/F^2$ of the way to the mean over all rows, and divide by the root of that.


# %%
def unit(rows):
    squares = (rows**2).sum(axis=1, keepdims=True)
    shared = min(16 / rows.shape[1] ** 2, 1)
    return rows / np.sqrt((1 - shared) * squares + shared * squares.mean())


def axes(rows):
    seen = rows.any(axis=1, keepdims=True)
    centred = seen * (rows - rows.sum(axis=0) / seen.sum())
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


# %% [markdown]
# Personalised PageRank is repeated averaging in which each step mixes a tenth of the start back in, as GCNII does. That lets it go far without blurring everything. The far view adds two touches. Each feature axis is first divided by the square root of its standard deviation, so that the axes that lead afterwards are the smooth ones rather than the loud ones. And node $j$ is heard with the voice $(d_j + 1)^{-3/2}$, or a hub would drown its whole neighbourhood.
#
# The links view takes the 64 eigenvalues $\lambda$ of largest modulus, relative to the first. An eigenvector gets the variance $1 / (1.02 - \lambda)$ that an inverse Laplacian would give it, less that of the weakest eighth, so that it matters little where the list is cut. Degrees are padded by 3% of their mean, or every small component would claim an eigenvector.


# %%
def page_rank(a, start, steps):
    looped = a + np.eye(len(a))
    walk, h = looped / looped.sum(axis=1, keepdims=True), start
    for _ in range(steps):
        h = 0.9 * walk @ h + 0.1 * start
    return h


def eigenvectors(a):
    d = a.sum(axis=1, keepdims=True)
    scale = (d + 1 + 0.03 * d.mean()) ** -0.5
    values, vectors = np.linalg.eigh(scale * (a + np.eye(len(a))) * scale.T)
    top = np.argsort(-abs(values))[:64]
    values, vectors = values[top] / values.max(), vectors[:, top] * (d > 0)
    excess = 1 / (1.02 - values) - 1 / (1.02 - np.quantile(abs(values), 1 / 8))
    return vectors[:, excess > 0] * excess[excess > 0] ** 0.5


def six_views(a, words):
    x, d = axes(unit(words)), a.sum(axis=1, keepdims=True)
    across, walk = a / d.clip(1), (a + np.eye(len(a))) / (d + 1)
    voice, whitened = (d + 1) ** -1.5, x / x.std(axis=0) ** 0.5
    rows = {
        "own": x,
        "neighbours": across @ unit(x),
        "near": walk @ (walk @ unit(x)),
        "far": page_rank(a, voice * whitened, 10) / page_rank(a, voice, 10),
        "links": eigenvectors(a),
        "degree": np.hstack([np.log1p(d), across @ np.log1p(d)]),
    }
    return {name: unit(axes(unit(points))) for name, points in rows.items()}


# %% [markdown]
# Which view is best? Take three generated citation networks, each with three topics and two labels a topic. In the first, both the links and the words follow the topics. In the second the links are random, and in the third the words are. We fit the process on every view of every graph.

# %%
graphs = {
    "both help": toy_graph(600, vocabulary=150),
    "random links": toy_graph(600, vocabulary=150, homophily=1 / 3, on_topic=0.5),
    "random words": toy_graph(600, vocabulary=150, degree=6, on_topic=0),
}
truth = graphs["both help"].y.numpy()
splits = [sample_labels(truth, seed, per_class=2) for seed in range(10)]


def mean_accuracy(score, z):
    return np.mean([accuracy(score(z, s).argmax(axis=1), truth, s) for s in splits])


views, by_view = {}, pd.DataFrame()
for name, data in graphs.items():
    adjacency = Graph.from_pyg(data).adjacency.toarray()
    views[name] = six_views(adjacency, data.x.double().numpy())
    for view, z in views[name].items():
        by_view.loc[view, name] = mean_accuracy(posterior_mean, z)
table(by_view)

# %% tags=["remove-cell"]
assert by_view["both help"].idxmax() in ("near", "far", "links")
assert by_view["random links"].idxmax() == "own"
assert by_view["random words"].idxmax() == "links"

# %% [markdown]
# These are percentages right, over ten draws of the labels; guessing scores 33. The view that wins on one graph may do no better than a guess on another. No fixed depth is safe.
#
# The package makes the same views from sparse matrices. It first cuts wide features to their 192 strongest directions, and scales the rows of the features themselves only if they look like word counts. Five of its kernels equal ours. Its eigenvectors come from 24 products with the adjacency (160 when there are no features), so the sixth is only close.

# %%
data, ours = graphs["both help"], views["both help"]
graph = Graph.from_pyg(data)
a, order = graph.adjacency.toarray(), canonical_order(graph)
theirs = dict(describe(graph, order))
gaps = {v: abs(kernel(z, z) - kernel(theirs[v], theirs[v])) for v, z in ours.items()}
assert all(gap.mean() < (0.02 if v == "links" else 1e-4) for v, gap in gaps.items())
ours["links"] = theirs["links"]  # So that the checks below can be tight.

# %% [markdown]
# (classify-self-training)=
# ## Let the unlabelled nodes speak
#
# Six labels locate the classes poorly. But the unlabelled nodes form clusters, and the labels need only name them.
#
# So we **self-train**. Keep a view's 48 leading axes, or two a class if that is more, and stretch each by its standard deviation to the power 0.8. Fit a ridge regression there, with weights that make all classes count alike. Turn its scores into soft labels for every node, and fit again on those, which together count as one label a class. Then do it once more.


# %%
def leading(z):
    return unit(z[:, :48] * z[:, :48].std(axis=0) ** 0.8)


def balanced(labels):
    """One column a class, holding the weights of its labels."""
    member = labels[:, None] == np.arange(C)
    share = 1 / member.sum(axis=0)
    return member * share / share.mean()


def ridge(z, targets, weights):
    penalty = NOISE * np.eye(z.shape[1])
    return np.linalg.solve(z.T * weights @ z + penalty, z.T * weights @ targets)


def self_trained(z, labels):
    z = leading(z)
    theta = ridge(z, np.eye(C)[labels] - 1 / C, balanced(labels).sum(axis=1))
    for _ in range(2):
        scores = (z - z.mean(axis=0)) @ theta
        guesses = softmax(4 * scores / max(scores.std(), 0.1 / C**0.5), axis=1)
        theta = ridge(z, guesses - 1 / C, C / len(z))
    return z @ theta


# %% [markdown]
# The result forgets the true labels, and can drift away from them. So we do not use it as the answer. It becomes the prior mean $M$ in {eq}`classify-mean`, and the Gaussian process pulls it back wherever a label disagrees. A larger noise, 0.7, keeps that pull gentle. On the far view:


# %%
def around_clusters(z, labels):
    return posterior_mean(z, labels, self_trained(z, labels))


plain, helped = (
    mean_accuracy(f, ours["far"]) for f in (posterior_mean, around_clusters)
)
print(f"prior mean zero: {plain:.1f}   self-trained prior mean: {helped:.1f}")

# %% tags=["remove-cell"]
assert helped > plain + 3

# %% [markdown]
# The gain is large, and it cost no label.
#
# (classify-blend)=
# ## Whom to believe
#
# Six views and two prior means make twelve **experts**; a "+" marks a self-trained one. The thirteenth, *diffusion*, is label propagation {cite:p}`zhou2004`, for the fine detail of a map or a mesh that 64 eigenvectors miss. It spreads the labels by twenty steps of PageRank, each label divided by its degree as in Poisson learning {cite:p}`calder2020`, and scores a class by its share of what arrives. A node further out takes the mean of its neighbours that are nearer to a label.
#
# To weigh the experts we need a test, and we have no labels to spare. A Gaussian process supplies one free. If label $i$ is left out, its prediction is
#
# $$
# Y_i - \frac{[Q (Y - M_S)]_i}{Q_{ii}},
# $$ (classify-loo)
#
# which needs no second fit. Every label is thus a test for the others. Hiding a label also lowers its class at every node, so we add that level back ([an exercise](#classify-exercise-bias) shows why). Self-training and diffusion have no such formula, and are repeated five times, each time with a fifth of the labels hidden. With six labels, we can afford simply to refit.

# %%
labels = splits[0]
folds = Labelled.of(labels, order)  # The package's draw of the five folds.
known, nodes = folds.nodes, np.arange(len(labels))


def diffusion(labels):
    mass = page_rank(a, balanced(labels) / (a.sum(axis=1, keepdims=True) + 1), 20)
    mass /= mass.sum(axis=1, keepdims=True).clip(1e-36)
    return mass - mass.mean(axis=1, keepdims=True)


def without(hidden):
    return np.where(np.isin(nodes, hidden), -1, labels)


def left_out(z, i, mean):
    whole, rest = posterior_mean(z, labels, mean), posterior_mean(z, without(i), mean)
    return rest[i] + (whole - rest).mean(axis=0)


unseen = {
    i: without(known[folds.fold == f]) for i, f in zip(known, folds.fold, strict=True)
}
scores = {"diffusion": diffusion(labels)}
tests = {"diffusion": [diffusion(unseen[i])[i] for i in known]}
for view, z in ours.items():
    scores[view], scores[view + "+"] = (
        posterior_mean(z, labels),
        around_clusters(z, labels),
    )
    tests[view] = [left_out(z, i, None) for i in known]
    tests[view + "+"] = [left_out(z, i, self_trained(z, unseen[i])) for i in known]

# %% [markdown]
# Six tests are still very few. So each expert also has prior log odds, which consult the unlabelled nodes in two ways.
#
# - **Do its scores form clusters?** Their **separation** is the share of their variance that lies between the predicted classes. It is ANEPN's Variance Ratio on another scale.
# - **Do linked nodes look alike?** Take the scores of own+, which never saw an edge, and measure their mean cosine between nodes one hop apart, $c_1$, and two hops apart, $c_2$. A high $c_1$ speaks for the far view. If $c_2 > |c_1|$, nodes resemble their neighbours' neighbours more than their neighbours, and their own features are the safer guide.
#
# Self-training starts with a small bonus, and the degree with a handicap.


# %%
def separation(g):
    centred = pd.DataFrame(g - g.mean(axis=0))
    between = centred.groupby(g.argmax(axis=1)).transform("mean")
    return np.sum(between.to_numpy() ** 2) / np.sum(centred.to_numpy() ** 2)


def mean_cosine(g, pairs):
    g = g - g.mean(axis=0)
    lengths = np.linalg.norm(g, axis=1)
    return np.vdot(g, pairs @ g) / (lengths @ pairs @ lengths)


step = a / np.sqrt(np.outer(a.sum(axis=1), a.sum(axis=1))).clip(1)
c1 = mean_cosine(scores["own+"], step)
c2 = mean_cosine(scores["own+"], step @ step * (1 - np.eye(len(a))))
bonus = {"far": 8 * c1, "own": 60 * max(c2 - abs(c1), 0), "degree": -2}
log_prior = np.array(
    [
        5 * separation(g) + e.endswith("+") + bonus.get(e.rstrip("+"), 0)
        for e, g in scores.items()
    ]
)

# %% [markdown]
# Now Bayes' rule. Expert $e$ with **sharpness** $s$ gives a held-out label the probability $\operatorname{softmax}(s \, \hat g_e)$, and we try $s = 1.5$, 3, 6 and 12. The held-out labels vouch for one another, so their log likelihood is halved. An expert's weight $w_e$ is its posterior probability times its mean sharpness, and the weights are scaled to sum to 1. The blend is $\sum_e w_e \, \hat g_e$.

# %%
sharpnesses = np.array([1.5, 3, 6, 12])
held_out = np.array(list(tests.values()))  # Expert, label, class.
log_p = log_softmax(sharpnesses[:, None, None, None] * held_out, axis=3)
evidence = log_p[:, :, np.arange(len(known)), labels[known]] / 2


def weigh(evidence):
    weights = sharpnesses @ softmax(log_prior + evidence.sum(axis=2))
    return weights / weights.sum()


weights = pd.Series(weigh(evidence), list(scores))
blended = sum(weights[e] * g for e, g in scores.items())

fit = GraphGP().fit(data, labels)
assert (weights - pd.Series(fit.history_["weights"])).abs().max() < 0.005
table(weights.nlargest(5).to_frame("weight").T, ".2f")

# %% [markdown]
# These five experts lead, and the package agrees. To watch the choice being made, we fix the words and vary the **homophily**, the share of the edges that stay within a class.

# %%
homophilies = [0, 0.15, 1 / 3, 0.5, 0.6, 0.7, 0.8, 0.9]
models = {"GraphGP": GraphGP(), **{v: GraphGP(views=[v]) for v in ("own", "far")}}
label_sets = [sample_labels(truth, seed, per_class=5) for seed in range(4)]
runs, chosen = [], []
for homophily in homophilies:
    varied = toy_graph(600, homophily=homophily, degree=6, on_topic=0.35)
    for name, model in models.items():
        fits = model.fit_many(varied, label_sets)
        for fitted, given in zip(fits, label_sets, strict=True):
            runs.append((name, homophily, accuracy(fitted.predict(), truth, given)))
            if name == "GraphGP":
                chosen.append(pd.Series(fitted.history_["weights"], name=homophily))

# %% tags=["hide-input", "remove-output"]
GROUPS = {
    "own": (["own"], "orange"),
    "neighbours": (["neighbours"], "purple"),
    "near, far": (["near", "far"], "blue"),
    "edges alone": (["links", "degree", "diffusion"], "green"),
}
curves = pd.DataFrame(runs, columns=["model", "homophily", "accuracy"])
curves = curves.pivot_table("accuracy", "homophily", "model")
by_expert = pd.DataFrame(chosen).groupby(level=0).mean()
by_source = by_expert.T.groupby(lambda expert: expert.rstrip("+")).sum().T
shares = pd.DataFrame({k: by_source[v].sum(axis=1) for k, (v, _) in GROUPS.items()})
shares = shares.div(shares.sum(axis=1), axis=0)
assert shares.loc[1 / 3].idxmax() == "own" and shares.loc[0.9, "own"] < 0.2

fig, (left, right) = plt.subplots(1, 2, figsize=(6.4, 3.3))
left.plot(curves["own"], "s--", color=COLORS["orange"], label="own alone")
left.plot(curves["far"], "^--", color=COLORS["blue"], label="far alone")
left.plot(curves["GraphGP"], "o-", color=COLORS["black"], label="GraphGP")
left.set(xlabel="homophily", ylabel="accuracy (%)")
left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, columnspacing=1)
colors = [COLORS[color] for _, color in GROUPS.values()]
right.stackplot(homophilies, shares.T, labels=shares.columns, colors=colors)
right.set(xlabel="homophily", ylabel="share of the weight", xlim=(0, 0.9), ylim=(0, 1))
right.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, columnspacing=1)
figure("classify_choice", fig)
quote(classify_price=(curves[["own", "far"]].max(axis=1) - curves["GraphGP"]).max())

# %% [markdown]
# :::{glue:figure} classify_choice
# :name: fig-classify-choice
# :alt: Left, GraphGP's accuracy follows the better of two single views, except for a dip where the edges are nearly random. Right, as homophily rises, the weight moves from the neighbours view to the node's own features, and then to the near and far views.
#
# **GraphGP shifts its weight to the views that suit the graph.** Accuracy (left) and the weight on each kind of view (right), as means over four draws of five labels a class. At homophily 1/3 the edges are random, and the node's own features count most. Nothing tells the method the homophily, and where the edges are nearly random, fifteen labels do not always find that out: the loss is up to {glue:text}`classify_price:.0f` points.
#
# :::
#
# (classify-confidence)=
# ## How sure to be
#
# A node's **confidence** is the probability of its predicted class. We first estimate how many nodes the blend gets right, and then sharpen its scores until the mean confidence is that number.
#
# The estimate starts from a guess that needs no test. Scores are likelier to be right when they are well separated, when they are large, and when they come from a view with many dimensions, where neither happens by luck. The guess runs from chance, $1/C$, up to 1. Its four coefficients are a regression on the development graphs named below.
#
# The held-out labels then correct the guess. Each is scored with weights that were chosen without it, or the luckiest expert would pass its own exam. A class's first label is no test, since something must remain to learn from. The guess is a beta prior worth 30 tests, and we keep a 3% chance that it is worthless.


# %%
def dimension(expert):
    if expert == "diffusion":
        return C
    z = ours[expert.rstrip("+")]
    variances = (leading(z) if expert.endswith("+") else z).var(axis=0)
    return variances.sum() ** 2 / (variances**2).sum()


skill = expit(
    2 * logit(np.clip(separation(blended), 0.03, 0.97))
    + 2 * np.log(blended.std() * C**0.5)
    + 1.2 * weights @ np.log([dimension(e) for e in scores])
    - 3.6
)
guess = skill + (1 - skill) / C

retried = [weigh(np.delete(evidence, i, 2)) @ held_out[:, i] for i in range(len(known))]
n_tests = len(known) - C
right = n_tests * np.mean(np.argmax(retried, axis=1) == labels[known])
hits, misses = np.array([30 * guess, 1]), np.array([30 * (1 - guess), 1])
likelihood = betaln(hits + right, misses + n_tests - right) - betaln(hits, misses)
belief = softmax(np.log([0.97, 0.03]) + likelihood)
expected = belief @ ((hits + right) / (hits + misses + n_tests))

s = brentq(lambda s: softmax(s * blended, axis=1).max(axis=1).mean() - expected, 0, 200)
even = softmax(s * blended, axis=1)

# %% [markdown]
# So far all classes were taken as equally common. Expectation–maximisation corrects that {cite:p}`saerens2002`: weigh the probabilities by the classes' shares, read new shares off the result, and repeat. A prior worth three labels a class steadies it.


# %%
def tilted(p, odds):
    return p * odds / (p @ odds)[:, None]


def em_odds(p, per_class):
    odds = np.ones(len(p.T))
    for _ in range(10):
        odds = per_class * tilted(p, odds).mean(axis=0) + 3 / len(odds)
    return odds


probabilities = tilted(even, em_odds(even, len(known) / C))

answer = classify(data, labels, probabilities=True)
assert abs(probabilities - answer.filter(like="p("))[labels < 0].max(axis=None) < 0.01
low, high = answer.attrs["accuracy_interval"]
print(
    f"expected {answer.attrs['expected_accuracy']:.0%}, between {low:.0%} and {high:.0%}"
)
print(f"actual   {accuracy(answer['label'].to_numpy(), truth, labels):.0f}%")

# %% [markdown]
# With equal numbers of labels that is the whole method, and our probabilities are those of `classify`. Its expected accuracy is the mean confidence of the unlabelled nodes. The interval is that of a share observed in $10 + t/2$ trials, for $t$ tests, widened by the sampling error among the unlabelled nodes, of which at most 200 count.
#
# (classify-shares)=
# ## How common is each class?
#
# Equal numbers of labels are a quota, and say nothing about the shares. Labels drawn at random say a great deal, and then expectation–maximisation is a poor guide. It needs calibrated probabilities. If they are too timid, every node leans only a little away from the shares, and each round hands more of a small class to a large one.
#
# Here is such a case: random links, three columns of features, and a rare class that stands out in them. We label forty nodes at random, and take the steps so far from the package.

# %%
rng = np.random.default_rng(1000)
rare = (rng.random(600) < 0.15).astype(int)
columns = rng.standard_normal((600, 3)) + 2 * rare[:, None]
mixed = Graph(undirected(*rng.integers(600, size=(2, 3000)), 600), compact(columns))
drawn = np.where(rng.permutation(600) < 40, rare, -1)

(theirs,) = method.fit(mixed, drawn[None])
said, sample = theirs.opinions, Labelled.of(drawn, canonical_order(mixed))
w, g_out = blend.weigh(said, sample, blend.prior(said, nodes, mixed.adjacency))
g = sum(w[e] * said[e].scores for e in said)
s0 = blend.calibrate(g, g_out, sample, np.prod([said[e].dimension ** w[e] for e in w]))

counts, timid = sample.counts, softmax(s0 * g, axis=1)
start = em_odds(timid, counts.mean())
by_em = tilted(timid, start)
found = by_em.mean(axis=0)

# %% [markdown]
# Nobody tells us how the labels were drawn, so we weigh two accounts of the shares $\pi$. Either the labels are a fair sample, and $\pi$ is their own shares, with $C$ more labels spread as expectation–maximisation has it. Or they are not, and its answer stands. We also reopen the sharpness, which was set as if the classes were equal, and try nine multiples of it from $e^{-2}$ to $e^2$. For each pair $(\pi, s)$, we rescale the classes' odds until the probabilities $p(c \mid g)$ average to $\pi$.
#
# The held-out labels judge the pairs. Whoever chose the labels may have chosen their classes, so we ask only how likely a label's scores $g$ are, given its class $c$. By Bayes' rule,
#
# $$
# p(g \mid c) = p(g) \, \frac{p(c \mid g)}{\pi_c}.
# $$ (classify-case-control)
#
# The density $p(g)$ is that of all the nodes, and the same for every pair. So the evidence is the product of the ratios $p(c \mid g) / \pi_c$, whichever way the classes were sampled. As before, a class with $n_c$ labels makes $n_c - 1$ tests.
#
# In the prior, the answer that we already have weighs 1. The fair account weighs the variance of the counts divided by their mean, which is zero for a quota, and the other account a tenth of that. Each spreads its weight over the logarithm of the multiple as a standard normal law. We use the posterior means of that logarithm and of $\pi$.


# %%
def matched(s, wanted):
    p, odds = softmax(s * g, axis=1), start
    for _ in range(10):
        odds = odds * wanted / tilted(p, odds).mean(axis=0)
    return tilted(p, odds), odds


def evidence_for(s, wanted):
    (p, odds), c = matched(s, wanted), drawn[sample.nodes]
    ratios = tilted(softmax(s * g_out, axis=1), odds) / p.mean(axis=0)
    return np.log(ratios[np.arange(len(c)), c]) @ (1 - 1 / counts[c])


accounts = np.array([found, (counts + 2 * found) / (counts.sum() + 2)])
logs, doubt = np.linspace(-2, 2, 9), counts.var(ddof=1) / counts.mean()
prior = doubt * np.outer([0.1, 1], softmax(-(logs**2) / 2))
prior[0, logs == 0] += 1
judged = [[evidence_for(s0 * np.exp(u), pi) for u in logs] for pi in accounts]
belief = softmax(np.log(prior) + judged)
final, _ = matched(s0 * np.exp(belief.sum(axis=0) @ logs), belief.sum(1) @ accounts)
assert abs(final - theirs.probabilities)[drawn < 0].max() < 0.01

outcome = pd.DataFrame(
    [
        (100 * p[:, 1].mean(), accuracy(p.argmax(axis=1), rare, drawn))
        for p in (by_em, final, np.eye(2)[rare])
    ],
    index=["expectation–maximisation", "both accounts weighed", "truth"],
    columns=["rare class (%)", "accuracy (%)"],
)
table(outcome)

# %% tags=["remove-cell"]
gap = (outcome - outcome.loc["truth"]).abs()
assert (gap.iloc[1] < gap.iloc[0] / 2).all() and found[1] < rare.mean()

# %% [markdown]
# The rare class is back, and the package agrees. If you know the shares, pass them to `classify` as `shares`. They replace both accounts, and stand in for the counts in the prior.
#
# The package adds four more things.
#
# - **Unequal numbers of labels.** A label's noise is divided by its weight, so that all classes count alike in the process and in the tests. Each expert's mean held-out score is subtracted, which cancels its lean towards the class it has seen most.
# - **Large graphs.** Means over the nodes are taken over 2,048 of them.
# - **Names.** That pool, the folds and the eigenvectors' start are drawn in an order that depends on each node's surroundings and not on its id, so renaming the nodes leaves the answer alone. Without features, many nodes can have the same surroundings, as in a lattice or in many small components, and a label or two in a hundred can change.
# - **Ties.** Log odds within 0.001 are a tie. Both classes get the same probability, and the first in sorted order is named.
#
# (classify-results)=
# ## The nine cells
#
# The constants above were chosen, so it matters what data they have seen. The **development graphs** were Cora, Citeseer, Pubmed, Computers, Wisconsin, Minesweeper, Actor, Twitch and Cornell, altered copies of some (such as one class against the rest), the karate club and generated graphs, with splits numbered from 1000. Every table below uses other splits, numbered from 0. Cora-ML, Photo, CS, Polbooks and Abstracts played no part in choosing them. One qualification: a few constants were set with scores on the ten graphs of [the calibration table](#classify-calibration) in view. Those include Cora-ML, Photo and CS, though the weak spots were Citeseer and Wisconsin.
#
# First, the nine cells of [Table 1](10_table_1.ipynb), on the same splits as ANEPN. Their three graphs are among the development graphs.

# %% tags=["hide-input"]
NAMES = {"CiteSeer": "Citeseer", "PubMed": "Pubmed", "Cora_ML": "Cora-ML"}
cells = recorded("classify_cells")
equal, proportional = (cells[cells["proportional"] == p] for p in (False, True))
table1 = recorded("table1")
runs = pd.concat([equal, table1, recorded("classify_baselines")])


def by_cell(columns):
    frame = pd.DataFrame(columns)
    frame.index = [f"{NAMES.get(name, name)} {100 * rate:g}%" for name, rate in CELLS]
    frame.loc["Mean"] = frame.mean()
    return frame


def cell_means(rows):
    return rows.groupby(["dataset", "rate"])["accuracy"].mean()[CELLS].to_numpy()


gain = summarize(runs, by=["dataset", "rate"], against="ANEPN")
gain = gain.xs("GraphGP", level="method").loc[CELLS]
main = by_cell(
    {
        "GraphGP": cell_means(equal),
        "our ANEPN": cell_means(table1[table1["method"] == "ANEPN"]),
        "published ANEPN": PUBLISHED["ANEPN"],
    }
)
main["paired gain"] = [
    *(
        f"{row.difference:.1f} ± {row.difference_margin:.1f}"
        for row in gain.itertuples()
    ),
    f"{gain['difference'].mean():.1f}",
]
table(main)

# %% tags=["remove-cell"]
quote(
    classify_clear=(gain["difference"] > gain["difference_margin"]).sum(),
    classify_mean=main.loc["Mean", "GraphGP"],
    classify_anepn=main.loc["Mean", "our ANEPN"],
    classify_published=main.loc["Mean", "published ANEPN"],
    classify_splits=equal["split"].nunique(),
)

# %% [markdown]
# GraphGP averages {glue:text}`classify_mean:.1f`% over {glue:text}`classify_splits` splits a cell. Our ANEPN has {glue:text}`classify_anepn:.1f`%, and the paper reports {glue:text}`classify_published:.1f`%. The last column is the gain over our ANEPN on the same splits, with its 95% interval. The interval lies above zero in {glue:text}`classify_clear` of the 9 cells.
#
# Would something simpler have done? Label propagation uses only the edges, and logistic regression only the features. SGC {cite:p}`wu2019` smooths the features twice before the regression. Correct and Smooth {cite:p}`huang2021` smooths its errors and its answers afterwards. Each has one fixed setting, since there are no labels to tune with. All columns use the first 20 splits.

# %% tags=["hide-input"]
first_splits = runs[runs["split"] < 20]
simple = ["GraphGP", "label propagation", "SGC", "Correct and Smooth", "features only"]
simple = by_cell({m: cell_means(first_splits.query("method == @m")) for m in simple})
assert (simple.idxmax(axis=1) == "GraphGP").all()
table(simple)

# %% [markdown]
# None comes close when labels are scarcest. The gap narrows as labels are added.
#
# Higher figures than ANEPN's have been published. The truncated Krylov network of {cite:t}`luan2019` is tuned for each cell, and its labels are drawn in proportion to class size, rounded up. That gives a few more labels: on Pubmed at 0.03%, eight instead of six. With the same sampler:

# %% tags=["hide-input"]
KRYLOV = (72.2, 79.2, 82.5, 60.9, 69.0, 72.4, 69.1, 71.8, 76.1)  # As published.
rival = by_cell({"GraphGP": cell_means(proportional), "published Krylov": KRYLOV})
table(rival)

# %% tags=["remove-cell"]
lead = rival["GraphGP"] - rival["published Krylov"]
assert lead["Mean"] > 0
quote(classify_krylov_lead=lead["Mean"], classify_krylov_cells=(lead[:-1] > 0).sum())

# %% [markdown]
# GraphGP leads by {glue:text}`classify_krylov_lead:.1f` points on average, and in {glue:text}`classify_krylov_cells` of the 9 cells. The published cells are means of ten splits, so a gap of a point or two in one cell says little.
#
# (classify-travel)=
# ## Other graphs
#
# Three citation networks prove little, so we add eleven graphs. Cora-ML is another citation network, CS joins co-authors, and Photo and Computers join products that are bought together. In the next three, linked nodes often differ: Wisconsin's web pages, Actor's film actors, and Minesweeper, a grid in which a cell's features count the mines around it. The last four are read from tables, as yours would be: Twitch's streamers, Cornell's web pages, Polbooks's books on politics, which have no features, and papers with their Abstracts as raw text.
#
# The rivals are a two-layer GCN, 32 wide, and the features alone. On Polbooks they get one indicator feature a node. Four fifths of Minesweeper's cells are safe, so its score is the area under the ROC curve.

# %% tags=["hide-input", "remove-output"]
travel = recorded("classify_travel")
everywhere = pd.concat([travel, read_results(SHIPPED / "classify_files.jsonl")])
everywhere["score"] = everywhere["accuracy"].fillna(everywhere["roc_auc"])
FRESH = [*UNSEEN, "Polbooks", "Abstracts"]
OTHERS = [*FRESH, "Computers", "Wisconsin", "Actor", "Minesweeper", "Twitch", "Cornell"]
versus = summarize(everywhere, "score", ["dataset", "per_class"], against="GraphGP")
means = versus["mean"].unstack().loc[OTHERS]
rivals = versus.drop("GraphGP", level="method")
best = rivals.loc[rivals["mean"].groupby(["dataset", "per_class"]).idxmax()]
best = best.droplevel("method")
margin, margin_error = -best["difference"], best["difference_margin"]

fig, ax = plt.subplots(figsize=(6.4, 5.2))
STYLES = {2: ("o", "blue"), 5: ("s", "orange"), 20: ("^", "green")}
for shift, (count, (marker, color)) in enumerate(STYLES.items(), start=-1):
    ax.errorbar(
        margin[:, count][OTHERS],
        np.arange(len(OTHERS)) + 0.22 * shift,
        xerr=margin_error[:, count][OTHERS],
        fmt=marker,
        color=COLORS[color],
        label=f"{count} labels a class",
    )
ax.axvline(0, color=COLORS["grey"], zorder=0)
ax.axhline(len(FRESH) - 0.5, color=COLORS["grey"], linestyle=":")
ax.set_yticks(range(len(OTHERS)), [NAMES.get(name, name) for name in OTHERS])
ax.set(xlabel="GraphGP minus the better rival (points)", ylabel="graph")
ax.invert_yaxis()
ax.legend(loc="lower right")
figure("classify_travel_figure", fig)
quote(
    classify_travel_splits=travel["split"].nunique(),
    classify_over_gcn=(means["GraphGP"] - means["GCN"])[:, 2].mean(),
    classify_worst=-margin.min(),
    classify_worst_graph=NAMES.get(margin.idxmin()[0], margin.idxmin()[0]),
    classify_worst_count=margin.idxmin()[1],
)

# %% [markdown]
# :::{glue:figure} classify_travel_figure
# :name: fig-classify-travel
# :alt: Dots for eleven graphs at three label counts. Most lie right of zero, furthest for the citation networks; those for graphs with unlike neighbours lie on both sides of it.
#
# **GraphGP gains most on citation networks, and can lose where neighbours differ.** Its score minus that of the better of the GCN and the features alone, with 95% intervals over {glue:text}`classify_travel_splits` paired splits. The graphs above the dotted line played no part in choosing its constants.
#
# :::
#
# With two labels a class, GraphGP is on average {glue:text}`classify_over_gcn:.1f` points above the GCN. Its worst loss to either rival is {glue:text}`classify_worst:.1f` points, on {glue:text}`classify_worst_graph` with {glue:text}`classify_worst_count` labels a class. The scores themselves, with 2, 5 and 20 labels:

# %% tags=["hide-input"]
triples = means.groupby("dataset", sort=False).agg(
    lambda scores: "/".join(f"{score:.0f}" for score in scores)
)
triples = triples[["GraphGP", "GCN", "features only"]].rename(index=NAMES)
table(triples.rename_axis(index=None, columns=None))

# %% [markdown]
# (classify-ablation)=
# ## What each part is worth
#
# We remove self-training, and then all views but one. Each graph has five labels a class, and each entry is a mean over the first ten splits.

# %% tags=["hide-input"]
parts = recorded("classify_ablation")
whole = travel.query("method == 'GraphGP' and per_class == 5 and split in @parts.split")
parts = pd.concat([whole[whole["dataset"].isin(parts["dataset"])], parts])
parts["score"] = parts["accuracy"].fillna(parts["roc_auc"])
ablation = parts.pivot_table("score", "method", "dataset", sort=False)
table(ablation.rename(columns=NAMES).rename_axis(index=None, columns=None))

# %% tags=["remove-cell"]
alone = ablation[ablation.index.str.endswith("alone")]
shortfall = alone.max() - ablation.loc["GraphGP"]
assert alone.idxmax()["Wisconsin"] == "own alone"
assert alone.idxmax()["Minesweeper"] == "neighbours alone"
assert shortfall.drop("Minesweeper").max() < 1
worth = ablation.loc["GraphGP"] - ablation.loc["no self-training"]
quote(
    classify_self_training=worth[["Cora", "CiteSeer", "PubMed"]].mean(),
    classify_mine_shortfall=shortfall["Minesweeper"],
)

# %% [markdown]
# Self-training is worth {glue:text}`classify_self_training:.1f` points on average over the three citation networks, and there the far view alone would do. But Wisconsin needs the node's own features, and Minesweeper its neighbours'.
#
# Not knowing the right view can have a price. On five of the graphs the blend is as good as the best single view. On Minesweeper it trails by {glue:text}`classify_mine_shortfall:.1f` points, since ten labels are too few to find it reliably.
#
# (classify-calibration)=
# ## Does the confidence mean what it says?
#
# Of the nodes with confidence 0.8, 80% should be right. A reliability diagram checks this, one band of confidence at a time. The **calibration error** is the mean gap between confidence and accuracy over ten such bands, weighted by their nodes {cite:p}`guo2017`.

# %% tags=["hide-input", "remove-output"]
gp = travel[travel["method"] == "GraphGP"]
LINES = {
    "Cora_ML": ("o", "blue"),
    "Photo": ("s", "green"),
    "CS": ("^", "sky"),
    "Actor": ("D", "red"),
    "Minesweeper": ("v", "orange"),
}
fig, panels = plt.subplots(1, 2, figsize=(6.4, 3.7), sharey=True)
for ax, count in zip(panels, (2, 20), strict=True):
    ax.plot([0, 1], [0, 1], color=COLORS["grey"], linewidth=1)
    for name, (marker, color) in LINES.items():
        rows = gp.query("dataset == @name and per_class == @count")
        size, confidence, right = np.sum(list(rows["bins"]), axis=0).reshape(3, 10)
        shown = size > 0.01 * size.sum()
        ax.plot(
            confidence[shown] / size[shown],
            right[shown] / size[shown],
            marker=marker,
            color=COLORS[color],
            label=NAMES.get(name, name),
        )
    ax.set(title=f"{count} labels a class", xlabel="confidence", aspect=1)
panels[0].set(ylabel="share right")
fig.legend(
    handles=panels[0].lines[1:], loc="outside lower center", ncols=5, columnspacing=1
)
figure("classify_reliability", fig)

# %% [markdown]
# :::{glue:figure} classify_reliability
# :name: fig-classify-reliability
# :alt: Two reliability diagrams. Three graphs lie near or above the diagonal in both. Actor's line is flat, near chance. Minesweeper lies far below the diagonal with two labels a class.
#
# **Confidence follows accuracy where there is something to learn.** Accuracy against confidence on three unseen graphs, on Actor, where every method is near chance, and on Minesweeper, pooled over 20 splits. On Actor a higher confidence means nothing, but few nodes get one. Perfect calibration is the grey diagonal. Bands with under 1% of the nodes are left out.
#
# :::
#
# Pooling lets one split's excess cancel another's shortfall. A reader has only one split, so the table gives the mean error of a single split.

# %% tags=["hide-input"]
error = gp.pivot_table("calibration_error", "dataset", "per_class", sort=False)
named = error.rename(index=NAMES, columns="{} labels".format)
table(named.rename_axis(index=None, columns=None), ".2f")

# %% tags=["remove-cell"]
assert error[2]["Actor"] < 0.1
counted = gp[gp["dataset"] != "Minesweeper"]  # Its score is not an accuracy.
low, high = 100 * np.array(list(counted["interval"])).T
quote(
    classify_error=equal["calibration_error"].mean(),
    classify_error_2=(error[2] < 0.1).sum(),
    classify_error_5=(error[5] < 0.1).sum(),
    classify_error_20=(error[20] < 0.1).sum(),
    classify_covered=counted["accuracy"].between(low, high).mean(),
    classify_width_2=(high - low)[counted["per_class"] == 2].mean(),
    classify_width_20=(high - low)[counted["per_class"] == 20].mean(),
)

# %% [markdown]
# With two labels a class, the error is under 0.10 on {glue:text}`classify_error_2` of these 10 graphs. With five it is on {glue:text}`classify_error_5`, and with twenty on {glue:text}`classify_error_20`. Over the nine cells of Table 1 it averages {glue:text}`classify_error:.3f`.
#
# On the nine graphs that are scored by accuracy, the 95% interval holds it in {glue:text}`classify_covered:.0%` of these fits. It has to be wide: {glue:text}`classify_width_2:.0f` points on average with two labels a class, and {glue:text}`classify_width_20:.0f` with twenty.
#
# (classify-suggest)=
# ## Which nodes to label
#
# Until now the labels fell at random. If you are the one who labels, you can choose. A Gaussian process knows what a label is worth before it sees the class: a label at node $j$ changes the covariance to
#
# $$
# K - \frac{K_{\cdot j} K_{j \cdot}}{K_{jj} + \sigma^2},
# $$
#
# and so lowers the total variance by $\sum_i K_{ij}^2 / (K_{jj} + \sigma^2)$. {func}`support.suggest` takes the node with the largest drop, updates $K$, and repeats {cite:p}`ji2012`. That favours a node that is typical of many, and unlike those that have labels already.
#
# It uses the near view's leading axes, which did as well as any on the development graphs; without features it uses the links, and without edges the features. The kernel is centred, because a level that all nodes share tells no class from another.

# %%
z = leading(ours["near"])
centring = np.eye(len(z)) - 1 / len(z)
k, picks = centring @ kernel(z, z) @ centring, []
for _ in range(6):
    picks.append(j := int(np.argmax((k**2).sum(axis=0) / (k.diagonal() + NOISE))))
    k = k - np.outer(k[j], k[j]) / (k[j, j] + NOISE)

assert picks == suggest(data, n=6)
print("nodes", picks, "of classes", truth[picks].tolist())

# %% [markdown]
# Does it pay? On the ten graphs of the calibration table, we spend labels in five ways and always classify with GraphGP. *Random* draws nodes uniformly, so unlike the splits above it can miss a class; a draw with a single class predicts that class. *Uncertainty* starts with the same random nodes, and at each budget adds the least confident ones. *V-optimal* and *Σ-optimal* {cite:p}`ji2012,ma2013` are GraphLearning's, which read only the edges; they run on the largest component, with the settings of that library's examples.

# %% tags=["hide-input", "remove-output"]
spent = pd.concat(
    [recorded("classify_choice"), read_results(SHIPPED / "active_peers.jsonl")]
)
spent["budget"] = [BUDGETS] * len(spent)
spent = spent.explode(["budget", "accuracies", "intervals"]).astype(
    {"accuracies": float}
)
curve = summarize(spent, "accuracies", ["budget", "dataset"], against="random")
overall = curve["mean"].groupby(["budget", "method"]).mean().unstack()

fig, ax = plt.subplots(figsize=(6.4, 3.8))
WAYS = {
    "suggest": ("o-", "blue"),
    "random": ("s-", "black"),
    "uncertainty": ("^--", "orange"),
    "V-optimal": ("v:", "green"),
    "Σ-optimal": ("D:", "purple"),
}
for way, (style, color) in WAYS.items():
    ax.plot(overall[way], style, color=COLORS[color], label=way)
ax.set(xlabel="labels spent ÷ number of classes", ylabel="accuracy (%)", xticks=BUDGETS)
ax.legend(loc="lower right")
figure("classify_spent", fig)

lead = curve.xs("suggest", level="method")
picked = spent[spent["method"] == "suggest"]
low, high = 100 * np.array(list(picked["intervals"])).T
assert (overall.idxmax(axis=1) == "suggest").all()
quote(
    classify_lead=overall["suggest"][2] - overall["random"][2],
    classify_chosen_2=overall["suggest"][2],
    classify_random_5=overall["random"][5],
    classify_chosen_covered=picked["accuracies"]
    .between(low, high)[~np.isnan(low)]
    .mean(),
)

# %% [markdown]
# :::{glue:figure} classify_spent
# :name: fig-classify-spent
# :alt: Five rising curves of accuracy against labels spent. The curve for suggest is highest at every budget, by most when labels are fewest.
#
# **Choosing the labels pays most when they are fewest.** Accuracy on the unlabelled nodes, as a mean over ten graphs and ten draws; GraphLearning's curves have five draws. `suggest` chooses among 2,048 random candidates, which each draw renews.
#
# :::
#
# With twice as many labels as classes, `suggest` leads random choice by {glue:text}`classify_lead:.1f` points. It then scores {glue:text}`classify_chosen_2:.1f`%, where random choice, with five times as many labels as classes, scores {glue:text}`classify_random_5:.1f`%. These figures are not comparable with Table 1, whose labels are random. Here is the lead on each graph, with its 95% interval:

# %% tags=["hide-input"]
text = lead["difference"].map("{:+.1f} ± ".format) + lead["difference_margin"].map(
    "{:.1f}".format
)
text = text.unstack("budget").loc[[*UNSEEN, *SEEN], [2, 5]]
table(
    text.rename(index=NAMES, columns="{} × classes".format).rename_axis(
        index=None, columns=None
    )
)

# %% [markdown]
# The gain is steadiest on graphs whose linked nodes are alike. Minesweeper's says little: here it is scored by accuracy, and calling every cell safe gets four fifths right. Where neighbours differ, as in Actor and Wisconsin, a typical node of the near view is typical of no class, and random labels can do better: they at least reveal which classes are common. Labelling the least confident nodes is worse than random at these budgets, since they lie between the classes and stand for none.
#
# Chosen labels are no fair sample: they are typical nodes, far from one another. Even so, the interval for the accuracy holds it in {glue:text}`classify_chosen_covered:.0%` of these fits.
#
# (classify-limits)=
# ## Where it loses
#
# - **Clusters that are not the classes.** Minesweeper's features fall into clean groups that say nothing about the mines. A handful of labels cannot show that. With one label a class nothing can be held out, and the prior decides alone.
# - **A rare class, labelled by quota.** Fifteen labels a class cannot tell a share of 3% from one of 20%, unless the classes separate well. Too many nodes are then flagged, with too much confidence. Pass `shares` if you know them even roughly. A rare class may then seldom be the likeliest one, so rank the nodes by its probability, from `probabilities=True`.
# - **Unequal labels that are no fair sample.** Where the classes separate poorly, the held-out labels cannot expose them, and the shares follow the counts. A fair sample of a dozen or so errs too: if it holds a rare class at all, it tends to hold too much of it. Here also, pass `shares`.
# - **Edges that mislead.** On Wisconsin it is best to ignore the graph, and a method that must first find that out can at best draw. With few labels, a logistic regression on the features does better there.
# - **Classes that are not clusters.** The kernel treats all directions alike. If one column in a hundred decides the class, a tree or a sparse model should find it sooner. Without features, it cannot learn classes that link only to each other's members, such as the two sides of a bipartite graph.
# - **Many labels.** The processes are exact up to 1,024 labels and approximate up to 8,192. Further labels reach only the diffusion, and the weights settle on a single expert. With that many, a tuned network that learns its own features may do better.
#
# Time and memory grow linearly with the edges and the stored features; [the performance page](performance.ipynb) has the measurements.
#
# ## What it builds on
#
# None of the parts is new. {cite:t}`ng2018` classify nodes with a Gaussian process averaged over neighbourhoods. Smoothing once and fitting a simple model is the idea of SGC {cite:p}`wu2019`, and {cite:t}`gasteiger2019` smooth by personalised PageRank. {cite:t}`zhu2020` showed the value of keeping a node's features apart from its neighbours'. Self-training on graphs follows {cite:t}`li2018` and {cite:t}`sun2020`. Weighing models by their held-out predictions goes back to stacking {cite:p}`wolpert1992`. What this chapter adds is the combination, and a prior that lets the weighing work with a handful of labels.
#
# ## Recap
#
# - Theorem 2's estimator is a Gaussian process. With few labels it is one small linear solve.
# - No depth of propagation suits every graph, so GraphGP fits several and weighs them.
# - Leaving one label out is free, and takes the place of a validation set.
# - The unlabelled nodes help twice: they supply a prior mean, and a prior over the views.
# - The posterior variance needs no label, so it can say which labels to get.
#
# ## Exercises
#
# :::{exercise}
# :label: classify-exercise-loo
#
# Derive {eq}`classify-loo` for $M = 0$, and check it against refitting.
#
# :::
#
# :::{solution-start} classify-exercise-loo
# :class: dropdown
# :::
#
# A column $y$ of $Y$ is Gaussian with precision matrix $Q$, so its log density is $-y^\top Q y / 2$ plus a constant. Given the other entries, the mean of $y_i$ is where the derivative in $y_i$ vanishes: $-\sum_{j \ne i} Q_{ij} y_j / Q_{ii}$. That equals $y_i - [Qy]_i / Q_{ii}$.

# %%
z, y = ours["far"], np.eye(C)[labels[known]] - 1 / C
q = np.linalg.inv(kernel(z[known], z[known]) + NOISE * np.eye(len(known)))
formula = y - q @ y / np.diag(q)[:, None]
refitted = [posterior_mean(z, without(i))[i] for i in known]
print(np.allclose(formula, refitted, atol=1e-4))

# %% [markdown]
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: classify-exercise-bias
#
# Replace the view by pure noise, with two labels a class. Guessing would get a third of the held-out labels right. How many does {eq}`classify-loo` get, and why?
#
# :::
#
# :::{solution-start} classify-exercise-bias
# :class: dropdown
# :::

# %%
rng, right = np.random.default_rng(0), []
for _ in range(200):
    noise = rng.standard_normal((len(known), 100)) / 10
    q = np.linalg.inv(kernel(noise, noise) + NOISE * np.eye(len(known)))
    right.append((y - q @ y / np.diag(q)[:, None]).argmax(axis=1) == labels[known])
assert np.mean(right) < 0.1
print(f"{np.mean(right):.0%} right")

# %% [markdown]
# Almost none. Hiding a label leaves its class with one label against two for each rival, which lowers that class's score at every node. That is why we measure this drop, as a mean over the nodes, and add it back. Otherwise the test would punish exactly the views in which all nodes look alike.
#
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: classify-exercise-heterophily
#
# At homophily 0 no edge joins two nodes of one class. Why does {numref}`fig-classify-choice` still give weight to the graph there? Score each view alone.
#
# :::
#
# :::{solution-start} classify-exercise-heterophily
# :class: dropdown
# :::

# %%
data = toy_graph(600, homophily=0, degree=6, on_topic=0.35)
alone = {}
for view in ("own", "neighbours", "near", "far"):
    fits = GraphGP(views=[view]).fit_many(data, label_sets)
    pairs = zip(fits, label_sets, strict=True)
    alone[view] = np.mean([accuracy(f.predict(), truth, s) for f, s in pairs])
assert alone["neighbours"] > 50
table(pd.DataFrame(alone, index=["accuracy"]))

# %% [markdown]
# A node's neighbours come from the other two topics, so the topic missing from their words is its own. The neighbours view reads that. The near and far views average a node with its neighbours, and the two signals partly cancel. Edges need not join like with like to be useful; they need only be regular.
#
# :::{solution-end}
# :::
