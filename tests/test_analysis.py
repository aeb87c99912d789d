"""`pp.Analysis` and its notebook, on untidy files, against independent computations."""

import re
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

import ppteach as pp
from ppteach.analysis import pipeline, prose
from ppteach.analysis.sections import build_outliers
from ppteach.course import launch
from ppteach.plots.style import COLOURS
from tests.lessons import ROOT, run_cell
from tests.test_workbook import find_highlighted_cells

mpl.use("agg")


@pytest.fixture(autouse=True)
def figures(tmp_path, monkeypatch):
    """Collect the figures that are shown. Each test runs in an empty directory."""
    shown = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pp.plots, "show", lambda _: (shown.append(plt.gcf()), plt.close()))
    with mpl.rc_context():
        yield shown


class Notebook:
    """An analysis notebook, to edit and run as a user would."""

    def __init__(self, path):
        cells = nbformat.read(path, 4).cells
        self.sources = [cell.source for cell in cells if cell.cell_type == "code"]
        self.variables = {}

    def paste(self, text):
        """Replace lines of the settings cell by the indented `name=value,` lines of `text`."""
        for line, name in re.findall(r"(?m)^(    (\w+)=.*)", text):
            lines = [old for old in self.sources[0].splitlines() if f"    {name}=" not in old]
            self.sources[0] = "\n".join([*lines[:-1], line, lines[-1]])

    def run(self, *indices):
        for index in indices or range(len(self.sources)):
            run_cell(self.sources[index], self.variables)
        return self.variables["analysis"]


def create_notebook(file_name):
    return Notebook(launch.copy_template(Path(file_name)))


def generate_normal_table(row_count, column_count, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(row_count, column_count)) + rng.normal(size=(row_count, 1))
    return pd.DataFrame(20 + values).add_prefix("x")


def read_summary(analysis):
    return {topic: str(text) for topic, text in prose.write_summary(analysis).items()}


def assert_scores_are_right(sheets, transformed):
    """The PCA is scikit-learn's, and the pursuit scores follow from the exported weights."""
    standardised = (transformed - transformed.mean()) / transformed.std()
    expected = PCA(2, svd_solver="full").fit_transform(standardised)
    assert_allclose(sheets["scores"][["PC1", "PC2"]].abs(), np.abs(expected), atol=1e-8)
    directions = sheets["directions"].set_index(sheets["directions"].columns[0])
    scaled = (transformed - directions["centre"]) / directions["scale"]
    assert_allclose(sheets["scores"]["PP1"], scaled @ directions["PP1"], atol=1e-8)


@pytest.fixture
def soil():
    """Write 180 samples with four missing values, a non-detect and a mostly empty column."""
    table = pp.datasets.load("moss")[["Cu", "Ni", "Pb", "Zn", "Mg"]][:180]
    table["depth"] = np.where(np.arange(180) < 70, np.nan, 2.5)
    table["ID"] = [f"{number:04}" for number in range(180)]
    for row, column in {3: "Cu", 90: "Ni", 91: "Ni", 179: "Zn"}.items():
        table.loc[row, column] = np.nan
    table.loc[5, "Pb"] = 0.4
    text = table.to_csv(sep=";", index=False).replace(";0.4;", ";<0.8;").replace(".", ",")
    Path("soil ü.csv").write_text(f"Soil survey 2024\n\n{text}", "utf-16")
    return table


def test_export_follows_the_settings_and_records_every_change(soil):
    notebook = create_notebook("soil ü.csv")
    notebook.paste(
        "    leave_out=['depth'],\n    leave_out_rows=['0007'],\n    transform='sqrt',\n"
        "    cleaning=dict(below_detection='half', incomplete='median'),\n    seed=7,"
    )
    Path("soil ü-results").mkdir()
    notebook.run(0, -1)
    path = Path("soil ü-results-2/results.xlsx")
    sheets = pd.read_excel(path, None, engine="openpyxl", dtype={"ID": str})

    kept = soil.drop(index=7)
    elements = kept.iloc[:, :5]
    assert list(sheets["scores"]["ID"]) == list(kept["ID"])
    assert_scores_are_right(sheets, np.sqrt(elements.fillna(elements.median())))
    assert_allclose(sheets["scores"]["depth"], kept["depth"])
    assert sheets["dropped rows"][["ID", "why dropped"]].values.tolist() == [["0007", "left out"]]
    altered = {("0003", "Cu"), ("0005", "Pb"), ("0090", "Ni"), ("0091", "Ni"), ("0179", "Zn")}
    assert find_highlighted_cells(path, "data") == altered
    assert list(sheets["altered cells"]["was"].dropna()) == ["<0.8"]
    methods = path.with_name("methods.txt").read_text("utf-8")
    phrases = ["soil ü.csv", "median: 4", "half the limit: 1", "square roots", "seed was 7", "0007"]
    assert [phrase for phrase in [*phrases, np.__version__] if phrase not in methods] == []


def test_incomplete_rows_are_dropped_and_their_cause_is_named(soil):
    analysis = pp.Analysis("soil ü.csv", cleaning={"below_detection": "half"})
    assert len(analysis.table) == 107
    assert analysis.roles["rows dropped"].to_dict() == dict(
        Cu=1, Ni=2, Pb=0, Zn=1, Mg=0, depth=70, ID=0
    )
    assert "41% of the rows, most of them in depth (70)" in read_summary(analysis)["What to check"]


def write_coded_table(table):
    table = table.round(2).astype(object)
    table.iloc[3, 0], table.iloc[5, 1], table.iloc[8, 2] = -999, "n.d.", "<0.5"
    table.to_csv("input.csv", index=False)
    return "input.csv", (38, 3)


def write_table_with_total(table):
    table = table.round(2).add_prefix("site ", axis=0)
    table.loc["Total"] = table.sum()
    table.to_csv("input.csv", index_label="site")
    return "input.csv", (40, 3)


def write_long_table(table):
    long_table = table.add_prefix("site ", axis=0).rename_axis("site").reset_index().melt("site")
    long_table.replace({"x0": 2001, "x1": 2002, "x2": 2003}).to_csv("input.csv", index=False)
    return "input.csv", (40, 3)


def write_two_sheets(table):
    table.iloc[3, 0] = -999
    with pd.ExcelWriter("input.xlsx") as writer:
        table.to_excel(writer, sheet_name="All", index=False)
        table[:30].to_excel(writer, sheet_name="Some", index=False)
    return "input.xlsx", (39, 3)


def write_table_without_complete_rows(table):
    table.mask(np.arange(40)[:, None] % 3 == np.arange(3)).to_csv("input.csv", index=False)
    return "input.csv", (40, 3)


@pytest.mark.parametrize(
    "write_input",
    [
        write_coded_table,
        write_table_with_total,
        write_long_table,
        write_two_sheets,
        write_table_without_complete_rows,
    ],
)
def test_pasting_the_advice_leads_to_the_right_table(write_input):
    file_name, expected_shape = write_input(generate_normal_table(40, 3))
    notebook = create_notebook(file_name)
    messages = []
    for _ in range(3):
        try:
            notebook.run(0, 1)
        except ValueError as error:
            (message,) = error._render_traceback_()  # all that a notebook shows
            assert message not in messages
            messages.append(message)
            notebook.paste(message.split("\nor ")[0])
        else:
            break
    assert messages
    assert notebook.variables["analysis"].measured.shape == expected_shape


@pytest.mark.parametrize("setting", ["id_column", "leave_out", "colour", "places", "columns"])
def test_misspelt_column_is_refused_with_the_nearest_name(setting):
    analysis = pp.Analysis(pp.datasets.path("penguins"), **{setting: "Year"})
    with pytest.raises(ValueError, match=f"{setting} names 'Year'.*mean 'year'"):
        analysis.show("checks")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Export the penguins, with markup in a column name and a formula in each ID."""
    table = pp.datasets.load("penguins").rename(columns={"body_mass_g": "<script>$m$"})
    table["ring"] = [f"={number}+1" for number in range(len(table))]
    analysis = pp.Analysis(table, colour="species", leave_out="year")
    directory = analysis.export(tmp_path_factory.mktemp("export") / "results")
    return SimpleNamespace(
        analysis=analysis,
        directory=directory,
        html=(directory / "report.html").read_text("utf-8"),
        sheets=pd.read_excel(directory / "results.xlsx", None, engine="openpyxl"),
    )


def test_report_opens_with_its_conclusion_and_defines_its_terms(exported):
    summary = unescape(exported.html.split("</section>")[0])
    phrases = ["342 rows and 4 measurements", "year", "estimated number is 3", "results.xlsx"]
    assert [phrase for phrase in phrases if phrase not in summary] == []
    assert "<b>Projection pursuit (PP1, PP2):</b>" in exported.html


def test_report_quotes_one_p_value(exported):
    text = unescape(exported.html) + (exported.directory / "methods.txt").read_text("utf-8")
    assert set(re.findall(r"\bp [=<] [\d.]+", text)) == {"p < 0.001"}
    assert exported.sheets["tests"].set_index("what").loc["p", "value"] == pytest.approx(
        exported.analysis.clusters.p_value, rel=1e-9, abs=0
    )
    assert exported.analysis.view.clusters is exported.analysis.clusters
    assert exported.analysis.test.p_value == exported.analysis.clusters.p_value


def test_report_is_self_contained_and_escapes_names(exported):
    assert not re.search(r"<script|<link|src=\"(?!data:)", exported.html)
    assert "&lt;script&gt;$m$" in exported.html
    for extension in ("png", "pdf", "svg"):
        assert len(list(exported.directory.glob(f"*.{extension}"))) == exported.html.count("<img")


def test_workbook_keeps_the_released_sheets_and_columns(exported):
    released = {
        "scores": ["ring", "species", "PC1", "PP2", "score distance", "residual distance", "kind"],
        "directions": ["PC1", "PP1", "centre", "scale"],
        "correlations": ["PC1", "PP1"],
        "explained": ["variance", "share", "cumulative"],
        "parallel analysis": ["eigenvalue", "95th percentile if shuffled"],
        "tests": ["what", "value"],
        "methods": ["methods"],
        "dropped rows": ["why dropped"],
        "changes": ["change"],
    }
    for name, columns in released.items():
        assert set(columns) <= set(exported.sheets[name])
    assert exported.sheets["scores"]["ring"][0] == "=0+1"


def test_workbook_has_the_clusters_and_the_tables_of_a_paper(exported):
    sheets = exported.sheets
    scores = sheets["scores"]
    assert ((scores["cluster"] == 2) == (scores["species"] == "Gentoo")).mean() > 0.99
    assert list(sheets["cluster profiles"]["size"]) == list(scores["cluster"].value_counts()[:3])
    assert_allclose(sheets["contributions"]["PC1"], 100 * sheets["directions"]["PC1"] ** 2)
    assert_allclose(sheets["cos2"]["PC2"], sheets["correlations"]["PC2"] ** 2)
    limits = sheets["bootstrap limits"]
    assert sheets["correlations"]["PC1"].between(limits["PC1 lower"], limits["PC1 upper"]).all()
    year_correlation = scores["year"].corr(scores["PC1"])
    assert sheets["supplementary correlations"]["PC1"].item() == pytest.approx(year_correlation)
    centroids = sheets["supplementary centroids"].set_index("category")["PC1"]
    assert centroids["Gentoo"] == pytest.approx(scores.query("species == 'Gentoo'")["PC1"].mean())


@pytest.mark.parametrize(
    ("name", "expected"), [("hbk", range(1, 15)), ("octane", [25, 26, 36, 37, 38, 39])]
)
def test_known_outliers_are_found_with_default_settings(name, expected):
    analysis = pp.Analysis(pp.datasets.path(name))
    assert set(analysis.outliers.index[: len(expected)]) == set(expected)
    assert analysis.scores["outlier"][list(expected)].notna().all()


def test_outlier_that_the_automatic_transformation_hides_is_still_named():
    table = np.exp(generate_normal_table(60, 3) - 20)
    table.iloc[7] = 1.5 * table.max()
    analysis = pp.Analysis(table.add_prefix("sample ", axis=0))
    assert analysis.centred.transformation == "log"
    assert "sample 7" not in analysis.outliers
    assert "the farthest first: sample 7," in read_summary(analysis)["Outliers"]


def test_clean_tables_seldom_have_outliers():
    counts = [len(pp.Analysis(generate_normal_table(200, 4, seed)).outliers) for seed in range(8)]
    assert sum(counts) <= 1


@pytest.mark.parametrize("cluster_size", [30, 80])
def test_cluster_is_not_called_outliers(cluster_size):
    table = generate_normal_table(200, 5)
    table.iloc[:cluster_size, 0] += 15
    table.iloc[-1, 1] -= 15
    analysis = pp.Analysis(table)
    assert (analysis.clusters.labels[:cluster_size] == 2).all()
    isolated = analysis.outliers.index[analysis.outliers == prose.ISOLATED]
    assert isolated[0] == 199
    assert isolated.min() >= cluster_size
    assert "They differ most in x0" in read_summary(analysis)["Clusters"]


def test_every_column_is_listed_and_suspects_are_in_the_summary():
    table = generate_normal_table(60, 13)
    table["batch"] = np.arange(60) % 3 + 1
    table["site"] = "north"
    analysis = pp.Analysis(table)
    assert list(analysis.roles.index) == list(table)
    assert list(analysis.roles.loc["batch", ["minimum", "maximum"]]) == [1, 3]
    assert "Column batch was analysed, but" in read_summary(analysis)["What to check"]
    assert ", ".join(table.columns[:14]) in analysis.methods


@pytest.mark.parametrize("settings", [{"id_column": "Ring"}, {"leave_out": ["Ring"]}])
def test_id_names_the_rows_of_every_result(settings):
    table = generate_normal_table(40, 3)
    table["Ring"] = np.random.default_rng(0).choice(90_000, 40, replace=False)
    analysis = pp.Analysis(table, **settings)
    assert list(analysis.measured) == ["x0", "x1", "x2"]
    assert list(analysis.clusters.labels.index) == list(analysis.scores.index) == list(table.Ring)
    tour = analysis.tour()
    tour.canvas.brushed = bytes([0, 1] + [0] * 38)
    assert list(tour.brushed) == [table["Ring"][1]]


def test_dataframe_keeps_its_index_and_later_edits_do_not_reach_the_analysis():
    table = generate_normal_table(40, 3)[5:]
    analysis = pp.Analysis(table)
    expected = table.copy()
    table.iloc[0, 0] = 0
    pd.testing.assert_frame_equal(analysis.measured, expected)


def test_more_clusters_than_colours_are_not_coloured():
    centres = np.random.default_rng(1).uniform(0, 60, (24, 4))
    analysis = pp.Analysis(make_blobs(720, centers=centres, random_state=0)[0])
    assert analysis.clusters.cluster_count > len(COLOURS)
    assert analysis.colours is None


def test_saved_file_and_assigned_setting_are_never_stale():
    crabs = pp.datasets.load("crabs")
    crabs.to_csv("a.csv", index=False)
    analysis = pp.Analysis("a.csv", index=pp.indices.lda.using(labels=crabs["sp"].to_numpy()))
    assert analysis.view is analysis.view
    analysis.index = pp.indices.lda.using(labels=crabs["sex"].to_numpy())
    assert abs(np.corrcoef(analysis.view.scores["PP1"], crabs["sex"] == "M")[0, 1]) > 0.8
    crabs[:150].to_csv("a.csv", index=False)
    assert len(analysis.pca.scores) == 150
    with pytest.raises(TypeError):
        analysis.cleaning["incomplete"] = "median"
    with pytest.raises(AttributeError, match="got 'color'"):
        analysis.color = "sp"
    analysis.file = "absent.csv"
    with pytest.raises(FileNotFoundError, match="absent"):
        analysis.export()
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


def test_tour_closes_when_the_settings_cell_runs_again(monkeypatch):
    variables = {"analysis": pp.Analysis(generate_normal_table(40, 3))}
    monkeypatch.setattr(pipeline, "get_ipython", lambda: SimpleNamespace(user_ns=variables))
    tour = variables["analysis"].tour()
    assert tour.comm is not None
    variables["analysis"] = pp.Analysis("another.csv")
    assert tour.comm is None


@pytest.mark.parametrize(
    ("shape", "method", "message"),
    [((2600, 501), "show", "at most 500 columns"), ((200_001, 2), "export", "200,000 rows")],
)
def test_size_limit_is_reported_before_any_slow_step(monkeypatch, shape, method, message):
    for name in ("parallel_analysis", "find_clusters", "distances"):
        monkeypatch.setattr(pipeline, name, lambda *_, **__: pytest.fail("a slow step ran"))
    with pytest.raises(ValueError, match=message):
        getattr(pp.Analysis(generate_normal_table(*shape), index="holes"), method)()


def test_example_is_not_exported_in_place_of_a_file(capsys):
    assert pp.Analysis(pp.datasets.path("moss")).export() is None
    assert "Nothing was saved" in capsys.readouterr().out
    assert not list(Path().iterdir())


def test_scores_are_plotted_at_their_positions_in_the_file(figures):
    pp.Analysis(pp.datasets.path("penguins"), leave_out="year", leave_out_rows=[1]).show("places")
    assert set(range(1, 345)) - set(figures[0].axes[0].lines[0].get_xdata()) == {1, 4, 272}


@pytest.mark.parametrize("policy", ["median", "pca", "drop columns"])
def test_row_with_no_measurement_is_dropped_under_every_policy(policy):
    path = pp.datasets.path("penguins")
    analysis = pp.Analysis(path, leave_out="year", cleaning={"incomplete": policy})
    assert analysis.measured.shape == (342, 4)


@pytest.mark.parametrize("shape", [(5, 2), (8, 20)])
def test_table_too_small_to_test_still_gets_a_report(shape, capsys):
    pp.Analysis(generate_normal_table(*shape)).show()
    assert f"too few rows ({shape[0]}) to test" in capsys.readouterr().out


def test_spectra_get_curves_and_a_tour_of_some_columns(figures):
    analysis = pp.Analysis(pp.datasets.path("octane"))
    analysis.show("components")
    assert len(figures[-1].axes[1].lines[0].get_xdata()) == 226
    assert len(analysis.tour().basis) == 100


def test_notebook_from_the_previous_release_still_runs():
    pp.datasets.load("crabs").to_csv("crabs.csv", index=False)
    Notebook(ROOT / "tests" / "reference" / "analysis-0.2.0.ipynb").run()
    assert len(pd.read_excel("crabs-results/results.xlsx", "scores", engine="openpyxl")) == 200


def test_outlier_is_compared_with_the_median_of_its_own_cluster():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    table.loc[:79, ["a", "b", "c"]] += 30
    table.loc[5, "d"] = 6.5
    table.loc[:79, "d"] += 5
    *_, listing = build_outliers(pp.Analysis(table, transform=None))
    assert listing.loc[5, "column"] == "d"
    assert listing.loc[5, "median of the regular rows"] == pytest.approx(5, abs=0.5)
