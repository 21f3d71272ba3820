# ---
# jupyter:
#   accelerator: GPU
#   colab:
#     gpuType: T4
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,accelerator,colab,-jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["edition-pointer", "remove-cell"]
# > **This is the chapter's source.** Some markup shows, and each number that the text quotes appears under the cell that computes it. For the clean edition, run `make lab` or use the site's download button.

# %% [markdown]
# # Why does a GCN fail when labels are few?
#
# You have nine hundred documents, the citations between them, and the topics of just six. Linked documents tend to share a topic, so a graph convolutional network looks like the right tool. With twenty labels a class it is. With two, it gets a good part of the graph wrong, and the obvious repair, more layers, makes it worse.
#
# Part I asked what one linear layer can recover when every node carries a noisy value. In Part II almost no node carries a label. This chapter finds out what goes wrong, and meets two methods that try to put it right. You need only the GCN layer of [Chapter 1](01_graph_convolution.ipynb).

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
from scipy.sparse.csgraph import dijkstra

from support.datasets import toy_graph
from support.experiments import recorded, summarize
from support.graph import Graph
from support.models import GCN, M3S, ALaGCN
from support.page import COLORS, figure, quote, table, use_style
from support.splits import accuracy, sample_labels

use_style()

# %% [markdown]
# ## The task
#
# Each of $n$ nodes has a row of features in $X$ and belongs to one of $C$ classes. We see the whole graph and all the features, but the classes of only a small set $S$. A method is scored on the other nodes.
#
# Our graph is generated, so this chapter needs no download. Each document holds a dozen words, a few of which hint at its topic, and has about four links, most of them to its own topic. A *split* is one random choice of $S$; every other node gets the label $-1$.

# %%
data = toy_graph()
truth = data.y.numpy()
labels = sample_labels(truth, seed=0, per_class=2)
print("labelled nodes:", np.flatnonzero(labels >= 0))

# %% [markdown]
# A two-layer GCN {cite:p}`kipf2017` gives every node $C$ scores, or *logits*,
#
# $$
# \hat A \,\mathrm{ReLU}(\hat A X \Theta_1)\, \Theta_2 .
# $$ (few-gcn)
#
# A softmax turns row $i$ into probabilities $p_{i1}, \dots, p_{iC}$, and training minimises the cross-entropy of the labelled nodes, whose classes are $c_i$:
#
# $$
# \mathcal L_{ce} = -\frac{1}{|S|} \sum_{i \in S} \log p_{i c_i}.
# $$ (few-cross-entropy)
#
# Every classifier in the book is used in the same way.

# %%
model = GCN(seed=0, device="auto").fit(data, labels)
print(f"{accuracy(model.predict(), truth, labels):.1f}% of the hidden labels are right")

# %% [markdown]
# One split says little, because much depends on which six nodes were drawn. `fit_many` trains several splits side by side.


# %%
def accuracies(model, per_class, splits=10):
    label_sets = [sample_labels(truth, s, per_class=per_class) for s in range(splits)]
    fits = zip(model.fit_many(data, label_sets), label_sets, strict=True)
    return np.array([accuracy(fit.predict(), truth, given) for fit, given in fits])


by_count = {count: accuracies(GCN(), count) for count in (1, 2, 5, 10, 20)}

# %% [markdown]
# (few-reach)=
# ## The loss sees only two hops
#
# Row $i$ of {eq}`few-gcn` depends on nodes at most two hops from $i$, and the loss reads only the rows in $S$. So the features of a node more than two hops from every label have *no influence at all* on the weights.
#
# We can test so strong a claim. Write the network out with dense matrices, and ask which nodes' features the loss has a gradient in.

# %%
adjacency = Graph.from_pyg(data).adjacency
looped = torch.tensor(adjacency.toarray()) + torch.eye(data.num_nodes)
scale = looped.sum(dim=1).rsqrt()
a_hat = scale[:, None] * looped * scale

generator = torch.Generator().manual_seed(0)
theta_1 = 0.1 * torch.randn(data.num_features, 16, generator=generator)
theta_2 = 0.1 * torch.randn(16, 3, generator=generator)
x = data.x.clone().requires_grad_()

logits = a_hat @ torch.relu(a_hat @ x @ theta_1) @ theta_2
torch.nn.functional.cross_entropy(logits[labels >= 0], data.y[labels >= 0]).backward()
influential = x.grad.abs().sum(dim=1).numpy() > 0


# %%
def hops_to_a_label(labels):
    return dijkstra(adjacency, indices=np.flatnonzero(labels >= 0), min_only=True)


assert (influential == (hops_to_a_label(labels) <= 2)).all()
print(f"{influential.sum()} of {data.num_nodes} nodes take part in training")

# %% tags=["hide-input", "remove-output"]
fig, (left, right) = plt.subplots(1, 2)
for count, values in by_count.items():
    left.plot([count] * len(values), values, ".", color=COLORS["grey"])
left.plot(by_count.keys(), [v.mean() for v in by_count.values()], "o-")
left.set(xscale="log", xlabel="labels a class", ylabel="test accuracy (%)")
left.set_xticks(list(by_count), list(by_count))
left.minorticks_off()

reach = {}
for count, style in [(20, "s--"), (2, "o-")]:
    hops = [
        hops_to_a_label(sample_labels(truth, s, per_class=count)) for s in range(10)
    ]
    reach[count] = [100 * np.mean(np.array(hops) <= k) for k in range(7)]
    right.plot(reach[count], style, label=f"{count} a class")
right.axvline(2, color=COLORS["grey"], lw=0.8)
right.set(xlabel="hops $k$", ylabel="nodes within $k$ hops of a label (%)")
right.legend(loc="lower right")
figure("few_reach_figure", fig)
quote(
    few_two=by_count[2].mean(),
    few_twenty=by_count[20].mean(),
    few_reach_two=reach[2][2],
    few_reach_twenty=reach[20][2],
)
assert by_count[20].mean() > by_count[2].mean() + 10

# %% [markdown]
# :::{glue:figure} few_reach_figure
# :name: fig-few-reach
# :alt: Left, accuracy rises and its spread shrinks as labels are added. Right, two hops cover most nodes with twenty labels a class and few nodes with two.
#
# **With few labels, most of the graph never enters training.** Left: a two-layer GCN scores {glue:text}`few_twenty:.0f`% with twenty labels a class and {glue:text}`few_two:.0f`% with two; grey dots are ten splits. Right: two hops (the vertical line) cover {glue:text}`few_reach_twenty:.0f`% of the nodes in the first case and {glue:text}`few_reach_two:.0f`% in the second.
#
# :::
#
# The distant nodes still get predictions, since all nodes share the weights. But those weights were fitted to the words of a small corner of the graph, and the rest of it taught them nothing.
#
# The same fact makes training cheap. The package cuts the graph down to these neighbourhoods before it starts, and the result is exactly the same.
#
# (few-depth)=
# ## Depth does not cure it
#
# Five hops reach nearly everything, so why not use five layers, or ten? Here is that experiment on Cora, a real citation network of 2,708 papers on seven topics {cite:p}`sen2008`. It is read from a recorded run; `python -m support reproduce depth` repeats it.

# %% tags=["hide-input", "remove-output"]
depth = recorded("depth")
depth["layers"] = [config["layers"] for config in depth["config"]]
summary = summarize(depth, by=["rate", "layers"]).droplevel("method").sort_index()

fig, ax = plt.subplots()
for rate, name, style in [(0.04, "16", "s--"), (0.005, "2", "o-")]:
    curve = summary.loc[rate]
    ax.errorbar(
        curve.index,
        curve["mean"],
        curve["margin"],
        fmt=style,
        label=f"{name} labels a class",
    )
ax.set(xlabel="layers", ylabel="test accuracy on Cora (%)", xticks=curve.index)
ax.legend()
figure("few_depth_figure", fig)
few, many = summary["mean"][0.005], summary["mean"][0.04]
quote(
    few_shallow=few[2],
    few_four=few[4],
    few_deepest=few.iloc[-1],
    few_depth_splits=depth["split"].nunique(),
)
assert few.idxmax() == many.idxmax() == 2 and few.iloc[-1] < 100 / 7 + 3

# %% [markdown]
# :::{glue:figure} few_depth_figure
# :name: fig-few-depth
# :alt: Accuracy against depth peaks at two layers and then falls steeply, for both label counts.
#
# **More than two layers do not help, even when two reach too little.** With two labels a class, two layers score {glue:text}`few_shallow:.0f`% and four score {glue:text}`few_four:.0f`%. Twelve score {glue:text}`few_deepest:.0f`%, no better than guessing. Means over {glue:text}`few_depth_splits:d` splits, with 95% intervals.
#
# :::
#
# A layer brings three things at once, and we wanted only the first.
#
# 1. One more hop of reach.
# 2. One more averaging. As [Chapter 1](01_graph_convolution.ipynb) showed, repeated averaging makes all nodes alike: this is *over-smoothing* {cite:p}`li2018`.
# 3. One more weight matrix, ReLU and round of dropout, all to be trained from the same handful of labels.
#
# At these depths the third does most of the harm: a deep, narrow network with dropout and weight decay hardly trains at all. {ref}`few-exercise-averaging` takes the weights away, and finds that reach alone does help.
#
# GCNII {cite:p}`chen2020` guards against depth by mixing the first layer into every later one, and is in the package as `GCNII`. [Chapter 16](16_label_reach.ipynb#reach-networks) tries it at several depths, and asks how far labels should travel at all. The two methods below were designed for few labels, and are the baselines of [Chapter 10](10_table_1.ipynb).
#
# (few-m3s)=
# ## M3S: make more labels
#
# If the labels do not reach far, move the labels. *Self-training* adds the network's most confident guesses to $S$ and trains again. Its danger is that a wrong guess, once added, teaches the network to repeat it.
#
# M3S, *multi-stage self-supervised* training {cite:p}`sun2020`, asks for a second opinion. Each of its stages does this:
#
# 1. Train a new GCN on $S$.
# 2. Cluster the last hidden layer of all nodes by $k$-means. Give each cluster the class whose labelled nodes have the nearest mean.
# 3. For each class, take the $t$ unlabelled nodes most confidently predicted to be in it.
# 4. Add those whose cluster has that same class to $S$, and drop the others.
#
# We choose $t$ so that a class gains at most about $3n / (C d^2)$ labels over all the stages, with $d$ the mean degree. A last GCN trains on the grown set. Step 3, for the network that we trained above, is two lines a class.

# %%
probabilities, guess = model.predict_proba(), model.predict()
confident = []
for c in range(3):
    candidates = np.flatnonzero((labels < 0) & (guess == c))
    confident.extend(candidates[np.argsort(-probabilities[candidates, c])[:15]])

right = guess == truth
print(f"right among all guesses: {right[labels < 0].mean():.0%}")
print(f"right among the {len(confident)} most confident: {right[confident].mean():.0%}")

# %% tags=["remove-cell"]
from support.models.m3s import self_checked

groups = np.where(labels < 0, guess, labels)  # Clusters that confirm every guess.
chosen = self_checked(np.log(probabilities), np.eye(3)[groups], groups, labels, 15)
assert set(np.flatnonzero(chosen != labels)) == set(confident)
assert right[confident].mean() > right[labels < 0].mean()

# %% [markdown]
# The confident guesses are far better than the average one, which is why the method works. After its four stages, the loss sees much more of the graph.

# %%
grown = M3S(layers=2, clusters=60).fit(data, labels).history_["labels"]
added = (grown >= 0) & (labels < 0)
print(f"{added.sum()} labels added, {np.mean(grown[added] == truth[added]):.0%} right")
print(f"{np.sum(hops_to_a_label(grown) <= 2)} nodes now take part in training")

# %% [markdown]
# (few-alagcn)=
# ## ALaGCN: let each node choose its depth
#
# ALaGCN, the *adaptive-layer* GCN {cite:p}`xie2020`, goes deep without the weights. After one ordinary convolution, each further layer only adds neighbours' embeddings, through a gate $g_i$ between 0 and 1:
#
# $$
# z_i \leftarrow z_i + \frac{g_i}{\sqrt{d_i + 1}} \sum_{j \in \Gamma(i) \cup \{i\}} z_j ,
# $$ (few-gate)
#
# where $\Gamma(i)$ is the set of neighbours of $i$. The gate asks whether more averaging would help this node. Let $q_{ic}$ be the share of $\Gamma(i) \cup \{i\}$ now predicted to be in class $c$. Averaging is
#
# - *needless* if the neighbours already agree with $i$, that is, if the share $s_i$ of its own predicted class is high;
# - *harmful* if they disagree among themselves, that is, if the entropy $e_i = -\sum_c q_{ic} \ln q_{ic}$ is high.
#
# Both scores are standardised over the nodes. With two learned thresholds $\tau_1$ and $\tau_2$, the opening is $\mathrm{sigmoid}(\tau_1 - s_i)\,\mathrm{sigmoid}(\tau_2 - e_i)$, and $g_i$ is the smaller of this layer's opening and the previous layer's.

# %%
predicted = torch.eye(3)[guess]
q = looped @ predicted / looped.sum(dim=1, keepdim=True)
scores = torch.stack([(q * predicted).sum(dim=1), -torch.xlogy(q, q).sum(dim=1)])
standardised = (scores - scores.mean(dim=1, keepdim=True)) / scores.std(
    dim=1, keepdim=True
)
opening = torch.sigmoid(0.5 - standardised).prod(dim=0)

# %% tags=["hide-input", "remove-output"]
from support.models.alagcn import neighbourhood_scores
from support.models.engine import Operator

average = Operator(
    (looped / looped.sum(dim=1, keepdim=True)).numpy(), torch.device("cpu")
)
packaged = neighbourhood_scores(predicted.T[None], average)[0]
assert torch.allclose(packaged, standardised, atol=0.01)

fig, ax = plt.subplots()
dots = ax.scatter(*scores, c=opening, s=40, edgecolor="white", linewidth=0.5)
fig.colorbar(dots, label="opening of the gate")
ax.set(
    xlabel="share of neighbourhood that agrees with the node",
    ylabel="entropy of the neighbourhood",
)
figure("few_gate_figure", fig)

# %% [markdown]
# :::{glue:figure} few_gate_figure
# :name: fig-few-gate
# :alt: Nodes plotted by agreement and entropy, coloured by gate. The gate is widest at low agreement and low entropy.
#
# **The gate opens for a node that is outvoted by neighbours who agree with each other.** The dots are the nodes, many of which coincide, scored from the GCN's predictions with both thresholds at their starting value of 0.5. The gate narrows to the right, where there is nothing to correct, and to the top, where the neighbours give no clear advice.
#
# :::
#
# ## Do they help?
#
# We compare the three on the same splits, with two labels a class.

# %%
results = pd.DataFrame(
    {
        "GCN": by_count[2][:6],
        "M3S": accuracies(M3S(layers=2, clusters=60), 2, splits=6),
        "ALaGCN": accuracies(ALaGCN(layers=5), 2, splits=6),
    }
)
table(results.agg(["mean", "min", "max"]).T)

# %% tags=["remove-cell"]
assert (results.mean()[["M3S", "ALaGCN"]] > results.mean()["GCN"]).all()

# %% [markdown]
# Both beat the GCN on average, and both leave us with a number to choose blind: how many stages, or how many layers. The next chapter's method tries to find that number by itself.
#
# ## Recap
#
# - A $k$-layer GCN learns only from the features within $k$ hops of a label. With few labels that is a small part of the graph.
# - More layers reach further, but bring over-smoothing and more weights, and soon lose more than they gain.
# - M3S extends the reach by adding confident guesses that a clustering confirms. ALaGCN adds weightless layers that each node can shut off.
#
# ## Exercises
#
# :::{exercise}
# :label: few-exercise-reach
#
# In a sparse random graph with mean degree $d$, about $d^k$ nodes lie exactly $k$ hops from a given one. Argue that $|S|$ labels leave a share of about $\exp(-|S|(1 + d + d^2)/n)$ of the nodes more than two hops away, and test this on our graph.
#
# :::
#
# :::{solution-start} few-exercise-reach
# :class: dropdown
# :::
#
# One label covers a given node with probability $p \approx (1 + d + d^2)/n$. The labels are drawn almost independently, so all of them miss it with probability $(1 - p)^{|S|} \approx e^{-|S|p}$.

# %%
n, d = data.num_nodes, data.num_edges / data.num_nodes
for count in (2, 20):
    estimate = 100 * np.exp(-3 * count * (1 + d + d**2) / n)
    print(
        f"{count} a class: estimated {estimate:.0f}%, found {100 - reach[count][2]:.0f}%"
    )

# %% [markdown]
# With many labels the estimate is too low. Neighbourhoods vary in size, and the nodes still uncovered are those with small ones.
#
# :::{solution-end}
# :::
#
# :::{exercise}
# :label: few-exercise-averaging
#
# Separate reach from weights. Average the features $k$ times with $\hat A$, and fit a logistic regression to the six labelled rows; this is the *simplified graph convolution* of {cite:t}`wu2019`. Which $k$ is best, and what happens at $k = 128$? Does least squares, with no penalty, fare the same?
#
# :::
#
# :::{solution-start} few-exercise-averaging
# :class: dropdown
# :::

# %%
from sklearn.linear_model import LogisticRegression

known, by_steps = labels >= 0, pd.DataFrame(index=["logistic", "least squares"])
for k in (0, 2, 4, 8, 16, 32, 128):
    smoothed = (a_hat.double().matrix_power(k) @ data.x.double()).numpy()
    heavy = np.full(known.sum(), 100)  # Heavy labels make the penalty light.
    logistic = LogisticRegression().fit(smoothed[known], labels[known], heavy)
    weights = np.linalg.lstsq(smoothed[known], np.eye(3)[labels[known]])[0]
    guesses = logistic.predict(smoothed), (smoothed @ weights).argmax(axis=1)
    by_steps[k] = [accuracy(guess, truth, labels) for guess in guesses]
assert by_steps.idxmax(axis=1).between(4, 32).all()
assert by_steps[128]["logistic"] < 40 < by_steps[128]["least squares"]
table(by_steps.rename_axis(columns="accuracy (%), by k"))

# %% [markdown]
# With no extra weights to train, more than two hops is better than two. By 128 the logistic regression is near chance, because its penalty forbids the large weights that such faint differences need. Least squares declines far less, as in [Chapter 1](01_graph_convolution.ipynb#conv-over-smoothing), but it too is past its best. Far propagation is useful if it comes without weights and stops in time, and ANEPN is built on those two conditions.
#
# :::{solution-end}
# :::
