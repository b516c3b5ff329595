"""Draws the sample course's PDF lecture: `python -m tests.sample_pdf`."""

from pathlib import Path

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

TARGET = Path(__file__).parents[1] / "connector/sample/course/05-graphs.pdf"
NAVY, TEAL, PALE, GREY = "#1d3557", "#16817a", "#dfe8f1", "#5c6773"
VERTICES = {
    "A": (7.2, 3.7),
    "B": (8.6, 3.7),
    "C": (6.7, 2.4),
    "D": (7.9, 2.4),
    "E": (9.2, 2.4),
    "F": (8, 1.1),
}
EDGES = {"AB": 4, "AC": 1, "AD": 5, "BE": 3, "CD": 2, "DE": 6, "CF": 7, "DF": 2}

# A title, the bullets as they wrap, and the edges to draw in colour.
SLIDES = [
    (
        "Graphs",
        [
            "A graph is a set of vertices joined by edges.",
            "Road maps, social networks and the links\nbetween web pages are all graphs.",
            "A tree is a connected graph with no cycle.",
        ],
        [],
    ),
    (
        "Adjacency lists",
        [
            "An adjacency list holds the neighbours of\none vertex.",
            "A hash table maps each vertex of the graph\nto its adjacency list.",
            "Memory grows with the number of edges.",
        ],
        ["AB", "AC", "AD"],
    ),
    (
        "Depth-first search",
        [
            "Depth-first search follows one path as far\nas it goes, then backs up.",
            "It is a recursive function whose base case\nis a vertex already visited.",
            "The call stack remembers the way back.",
        ],
        ["AB", "BE", "DE", "CD", "CF"],
    ),
    (
        "Breadth-first search",
        [
            "Breadth-first search visits the nearest\nvertices first, using a queue.",
            "It finds the path with the fewest edges.",
            "Like depth-first search, it has linear time\ncomplexity on adjacency lists.",
        ],
        ["AB", "AC", "AD", "BE", "CF"],
    ),
    (
        "Shortest paths",
        [
            "In a weighted graph, each edge has a cost.",
            "The shortest path has the least total cost.",
            "Breadth-first search can miss the shortest\npath, because it only counts edges.",
        ],
        ["AC", "CD", "DF"],
    ),
    (
        "Dijkstra's algorithm",
        [
            "Dijkstra's algorithm finds the shortest path\nfrom one vertex to every other.",
            "A heap gives the nearest unvisited vertex.",
            "Dijkstra's algorithm needs a graph in which\nno edge has a negative cost.",
        ],
        ["AB", "AC", "CD", "DF", "BE"],
    ),
]


def canvas(band_bottom):
    axes = Figure(figsize=(10, 5.625)).add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(0, 5.625))
    axes.set_axis_off()
    axes.add_patch(Rectangle((0, band_bottom), 10, 6, color=NAVY))
    return axes


def draw_graph(axes, coloured, weighted):
    for edge, cost in EDGES.items():
        xs, ys = zip(*(VERTICES[end] for end in edge), strict=True)
        axes.plot(xs, ys, color=TEAL if edge in coloured else PALE, linewidth=5)
        if weighted:
            disc = {"boxstyle": "circle,pad=0.15", "color": "white"}
            axes.text(sum(xs) / 2, sum(ys) / 2, cost, size=13, ha="center", va="center", bbox=disc)
    for name, (x, y) in VERTICES.items():
        axes.plot(x, y, "o", markersize=34, color=NAVY)
        axes.text(x, y, name, size=16, color="white", ha="center", va="center_baseline")


def title_page():
    axes = canvas(2.3)
    axes.text(0.6, 3.1, "Graph search", size=46, color="white")
    axes.text(0.6, 1.5, "Finding a way through linked data", size=22, color=GREY)
    return axes.figure


def page(number, title, bullets, coloured):
    axes = canvas(4.6)
    axes.text(0.5, 4.95, title, size=30, color="white")
    y = 3.8
    for bullet in bullets:
        axes.plot(0.55, y + 0.08, "o", markersize=6, color=TEAL)
        for line in bullet.split("\n"):
            axes.text(0.75, y, line, size=17)
            y -= 0.31
        y -= 0.35
    draw_graph(axes, coloured, weighted=any("cost" in bullet for bullet in bullets))
    axes.text(0.5, 0.2, "Programming, lecture 5", size=10, color=GREY)
    axes.text(9.5, 0.2, number, size=10, color=GREY, ha="right")
    return axes.figure


def write(path):
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(path, metadata={"CreationDate": None}) as pdf:
        pdf.savefig(title_page())
        for number, slide in enumerate(SLIDES, 2):
            pdf.savefig(page(number, *slide))


if __name__ == "__main__":
    write(TARGET)
