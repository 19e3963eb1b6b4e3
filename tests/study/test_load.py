import pytest
from support import write_study

from reportgen.core.errors import InputError
from reportgen.study.load import load_study

F3 = '[[problems]]\nsuite = "bbobtorch"\nfunctions = [3]\n'
OWN = '[[problems]]\nobjective = "own.py:cost"\nvariables = {{ a = {} }}\n'


@pytest.mark.parametrize(("preset", "pairs"), [("tour", 22), ("bbob", 96), ("bits", 18), ("paper", 114)])
def test_presets_have_the_papers_settings(preset, pairs):
    study = load_study(preset)
    assert len(study.pairs) == pairs
    for pair in study.pairs:
        assert (pair.runs, pair.generations, pair.population) == (
            (100, 100, 100) if pair.problem.suite == "bits" else (100, 300, 50)
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("runs = ", "line 1"),
        ("", "empty"),
        ("genrations = 3\n" + F3, "Did you mean 'generations'"),
        ("runs = 0\n" + F3, "'runs' must be a whole number"),
        ("runs = true\n" + F3, "'runs' must be a whole number"),
        ("thresholds = [0.5, 0.25]\n" + F3, "rising"),
        ("generations = 1000000\n" + F3, "Lower one of them"),
        (F3.replace("[3]", "[25]"), "unknown function 25"),
        (F3.replace("[[problems]]", "[problems]"), "double brackets"),
        (F3 + F3, "2 problems are named 'F3'"),
        (F3 + '[[algorithms]]\nkind = "cmaes"', "Did you mean 'cma-es'"),
        (F3 + '[[algorithms]]\nkind = "de"\noptions = { cr = 0.2 }', "Did you mean 'CR'"),
        (F3 + '[[algorithms]]\nkind = "de"\noptions = { CR = 2 }', "from 0 to 1"),
        (F3 + '[[algorithms]]\nkind = "pbil"', "suits none of the problems"),
        ('[[problems]]\nsuite = "bits"\nlength = 42', "5 does not divide 42"),
        (
            '[[problems]]\nsuite = "bits"\n[[algorithms]]\nkind = "pbil"\nselection = "trunc0"',
            "unknown selection",
        ),
        (
            '[[problems]]\nsuite = "bits"\n[[algorithms]]\nkind = "pbil"\noptions = { learning_rate = 1.5 }',
            "from 0 to 1",
        ),
        (OWN.format("[2, 1]"), "[lowest, highest]"),
        (OWN.format("{ bounds = [0, 1], log = true }"), "above zero"),
        (OWN.format("[0, 1]").replace("own.py", "gone.py"), "cannot read"),
        (
            '[[problems]]\npymoo = "pymoo.problems.multi.zdt:ZDT1"\nobjectives = ["a", "b", "c"]',
            "2 objectives",
        ),
        ('[[recorded]]\npath = "logs"\nmaximize = true', "Did you mean 'maximise'"),
    ],
)
def test_a_mistake_gets_a_message_with_its_place(tmp_path, text, words):
    with pytest.raises(InputError) as error:
        load_study(str(write_study(tmp_path, text + "\n", own="def cost(x): return 0")))
    assert words in str(error.value)
    assert "study.toml" in str(error.value)


def test_sizes_and_instances_get_distinct_names(tmp_path):
    study = load_study(str(write_study(tmp_path, F3 + "instances = [0, 2]\n" + F3 + "dimension = 20\n")))
    assert {pair.problem.name for pair in study.pairs} == {"F3", "F3-i2", "F3-d20"}


def test_an_option_that_the_batched_engine_lacks_goes_to_pymoo(tmp_path):
    text = (
        F3
        + '[[algorithms]]\nkind = "ga"\n[[algorithms]]\nkind = "de"\noptions = { variant = "DE/best/1/exp" }'
    )
    study = load_study(str(write_study(tmp_path, text)))
    assert [pair.engine for pair in study.pairs] == ["batched", "pymoo"]
    assert study.notices == ("DE runs on pymoo: the batched engine lacks variant = DE/best/1/exp.",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_resaved_study_reads_the_same(tmp_path, encoding):
    text = 'title = "Größe"\nruns = 3\n' + F3
    clean = load_study(str(write_study(tmp_path, text)))
    (tmp_path / "study.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_study(str(tmp_path / "study.toml")) == clean
