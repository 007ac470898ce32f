"""CSV, TSV and JSON Lines logs."""

import pytest
from reading import folder, mealy, observed, words

from minfsm import InputError, read_traces

__all__ = ["folder"]

LOG = "session,request,response\ns1,a,0\ns2,b,\ns1,b,1\n"
TRACES = mealy("a/0 b/1", "b/-")


@pytest.mark.parametrize(
    "content",
    [
        LOG,
        *(LOG.replace(",", separator) for separator in (";", "\t", "|", ", ", " , ")),
        LOG.replace("\n", ",\n") + ",,,\n,,,\n",
        LOG.replace("session,request,response", "Case ID,EVENT,Output "),
        LOG.replace("session,request,response", "id,symb,eval"),
        LOG.replace("session,request,response", "id:who,symb:verb,eval:code"),
        LOG.replace("session,request,response", "# trace,input,output"),
        LOG.replace("s2,b,\n", "s2,b,\n# a comment\n\ufeffsession,request,response\n"),
        'The "I/O log, March\n\n' + LOG,
        "Session,42\nExported,01/03/2024\n\n" + LOG,
        "Session,42,Date\n" + LOG,
        "who,exchange,exchange\n" + LOG,
        "sep=;\nA title;;\n;;\n" + LOG.replace(",", ";"),
        '"Session","Request","Response"\n"s1","a","0"\n"s2","b",""\n"s1","b","1"\n',
        "id,session,input,output\n1,s1,a,0\n2,s2,b,\n3,s1,b,1\n",
        "Date/Time,case,input,output\n2024-01-02,1,b,1\n2024-01-01,1,a,0\n2024-01-01,2,b,\n",
        "output,step,input,trace,time\n1,10,b,x,n/a\n0,9,a,x,n/a\n,9,b,y,n/a\n",
        "date,time,id,input,output\n2.1.2024,01:00,1,b,1\n1.1.2024,23:00,1,a,0\n1.1.2024,2:00,2,b,",
        'note,case,input,output\n"two\nlines, here",1,a,0\n,2,b,\n,1,b,1\n',
        '{"case":1,"input":"a","output":0}\n{"case":2,"input":"b"}\n'
        ' {"output":1,"input":"b","case":1}',
        '[{"case":1,"input":"a","output":0},\n{"case":2,"input":"b","output":null},\n'
        '{"case":1,"input":"b","output":1}]',
    ],
)
def test_one_log_written_many_ways(folder, content):
    assert observed(folder.read(content)) == TRACES


def test_the_summary_names_the_columns(cli, folder):
    result = cli("infer", folder.write(LOG))
    assert "trace = session; input = request; output = response" in result.stdout


def test_the_users_own_names(cli, folder):
    path = folder.write(LOG.replace("session,request,response", "Peer,Verb,Code"))
    refused = cli("infer", path)
    assert refused.exit_code == 2
    assert "Peer, Verb, Code" in refused.stderr and "--input" in refused.stderr
    assert observed(read_traces(path, trace="peer", input="verb", output="CODE")) == TRACES


def test_a_table_of_numbers_is_not_abbadingo(folder):
    assert observed(folder.read("id\tsymb\teval\n1\t0\t1\n1\t1\t0\n")) == mealy("0/1 1/0")


def test_cells_stay_as_typed(folder):
    traces = folder.read('input,output\n"GET /x, y",01\na|b,"""q"""\n1.0,-\n')
    assert list(traces) == [(None, [("GET /x, y", "01"), ("a|b", '"q"'), ("1.0", "-")])]
    traces = folder.read('{"input": 1.50, "output": true}\n{"input": 1e3, "output": false}\n')
    assert observed(traces) == mealy("1.50/true 1e3/false")


def test_several_columns_each(folder):
    content = 'host,port,a,b,x,y\nh,1,p,"q,r",0,\nh,2,p,,,\nh,1,p,,1,2\n'
    traces = folder.read(content, trace=["host", "port"], input=["a", "b"], output="x,y")
    assert observed(traces) == mealy('p,"q,r"/0, p,/1,2', "p,/-")
    assert traces.outputs.partial


def test_nested_json_keys(folder):
    content = '{"http": {"verb": "a", "code": 200}}\n{"http": {"verb": "b"}}\n'
    assert observed(folder.read(content, input="http.verb", output="http.code")) == mealy(
        "a/200 b/-"
    )


def test_moore_logs(folder):
    expected = ("moore", [("x", [("a", "y"), ("b", "z")])])
    assert observed(folder.read("input,output\n,x\na,y\nb,z\n")) == expected
    assert observed(folder.read("input,output\na,x\nb,y\n,z\n", moore_output="before")) == expected
    unfinished = folder.read("input,output\na,x\nb,y\n", moore_output="before")
    assert list(unfinished) == [("x", [("a", "y"), ("b", None)])]


def test_labels_of_whole_traces_or_of_prefixes(folder):
    whole = folder.read("id,symb,type\n1,a,1\n2,b,0\n1,b,1\n")
    assert words(whole) == {"a b": True, "b": False}
    assert next(iter(whole)) == (None, [("a", None), ("b", True)])
    prefixes = folder.read("case,input,accepted\n1,a,no\n1,b,yes\n")
    assert list(prefixes) == [(None, [("a", False), ("b", True)])]


def timed(*times):
    """A log whose inputs number the times, with the rows from last to first."""
    rows = [f"{time};{number};x\n" for number, time in enumerate(times)]
    return "time;input;output\n" + "".join(reversed(rows))


@pytest.mark.parametrize(
    "times",
    [
        ("9", "10", "100"),
        ("-1.5", "2e-3", "10.25"),
        ("9,5", "10,25", "1.200,5"),
        ("999", "1,000.5", "12,000"),
        ("999", "1 000", "12\u00a0000"),
        ("9 ms", "10 ms"),
        ("step 9", "step 10"),
        ("1700000000.000000001", "1700000000.000000002"),
        ("2024-03-01T10:00:00+02:00", "2024-03-01T09:00:00Z", "2024-03-01 09:00:00.5+00:00"),
        ("2024-03-01T09:00:00.000000001Z", "2024-03-01T09:00:00.000000002Z"),
        ("2024-03-01 09:00:00,5 UTC", "2024-03-01 09:00:01,25 UTC"),
        ("31/01/2024 9:00", "01/02/2024 8:00", "01/02/2024 10:00"),
        ("1/31/2024 12:05 AM", "1/31/2024 11:00 AM", "1/31/2024 1:00 PM", "2/1/2024 12:00 PM"),
        ("01/02/2024 09:00", "01/02/2024 10:00"),
        ("31.12.2023", "1.1.2024"),
        ("2024/1/9", "2024/1/10"),
        ("31 Jan 2024", "1 February 2024", "March 3rd, 2024"),
        ("31/Jan/2024:13:55:36 +0100", "31/Jan/2024:13:55:36 -0700"),
        ("Sun Dec 31 23:59:59 2023", "Mon Jan  1 00:00:00 2024"),
        ("Jan 31 09:00:00", "Feb  1 08:00:00"),
        ("9:59:59", "10:00:00.5"),
        ("09:59.9", "10:00.1"),
    ],
    ids=lambda times: times[0],
)
def test_rows_follow_their_times(folder, times):
    expected = " ".join(f"{number}/x" for number in range(len(times)))
    assert observed(folder.read(timed(*times))) == mealy(expected)


def test_a_long_log_is_sorted_and_its_faults_located(folder):
    times = [f'"{number}\n"' if number == 300 else number for number in range(700)]
    assert observed(folder.read(timed(*times))) == mealy(" ".join(f"{n}/x" for n in range(700)))
    error = folder.refusal(timed(*range(100), "soon", *range(101, 700)))
    assert (error.line, "'soon'" in str(error)) == (601, True)


def test_date_order_settles_day_and_month(folder):
    content = timed("02/01/2024", "01/02/2024")
    assert "--date-order dmy or --date-order mdy" in str(folder.refusal(content))
    assert observed(folder.read(content, date_order="dmy")) == mealy("0/x 1/x")
    assert observed(folder.read(content, date_order="mdy")) == mealy("1/x 0/x")


def test_ties_follow_a_file_that_is_in_order(folder):
    assert observed(folder.read(timed(2, 1, 1))) == mealy("2/x 1/x 0/x")
    assert "either may come first" in str(folder.refusal(timed(1, 1, 2)))
    assert observed(folder.read(timed(1, 1, 2), order=["time", "file"])) == mealy("1/x 0/x 2/x")
    assert observed(folder.read(timed(1, 1, 2), order="file")) == mealy("2/x 1/x 0/x")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("session,request\n1,a\n", 1, "no outputs"),
        ("session,request,response\n1,a,\n", 0, "every response cell is empty"),
        ("session,request,response\n", 1, "no rows"),
        ("input,event,output\na,b,0\n", 1, "input and event could each be"),
        ("input,output,output\na,0,1\n", 1, "output and output could each be"),
        ("trace,session,input,output\n1,1,a,0\n", 1, "--trace"),
        ("id,session,input,output\n1,1,a,0\n1,1,a,0\n2,1,a,0\n", 1, "id and session"),
        ("peer,input,output\np,a,0\nq,a,0\np,b,1\n", 1, "peer might"),
        ("peer,input,output\n" + "p,a,0\n" * 1500 + "q,a,0\n", 1, "peer might"),
        ("id,input,output\n1,a,0\n2,b,1\n", 0, "may number the rows"),
        ("id,symb,type\n1,a,web\n1,b,web\n", 2, "--output"),
        (LOG + "s1,a\n", 5, "2 cells, but the header has 3"),
        (LOG + "s1,a,b,0\n", 5, "quote a cell"),
        (LOG + 's1,"a,0\ns1,b,1\n', 5, "never closed"),
        (LOG + ",a,0\n", 5, "no trace"),
        (LOG + "s1,,0\n", 5, "no input"),
        (LOG + "Total,,3\n", 5, "no input"),
        ("step,input,output\n1,a,0\n2,b,1\n1,b,0\n", 4, "same step as line 2"),
        ("step,time,input,output\n1,5,a,0\n2,4,b,1\n", 3, "later step but an earlier time"),
        (timed("soon", "1"), 3, "'soon' is not a number, date or time"),
        (timed("", "10:00"), 3, "has none"),
        (timed("nan", "1.5"), 3, "'nan'"),
        (timed("2024-01-01T09:00Z", "2024-01-01T10:00"), 3, "written like"),
        (timed("999", "1.000"), 3, "thousands"),
        (timed("00:00:01", "23:59:59"), 3, "midnight"),
        ('{"input": "a", "output": 0}\n{"input": "a", "output": \n', 2, "malformed JSON"),
        ('{"input": "a", "output": 0}\n[1]\n', 2, "JSON object"),
        ('{"input": "a", "output": 0}\n{"input": ["a", "b"], "output": 0}\n', 2, "one symbol"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_doubtful_log_is_refused(folder, content, line, cause):
    error = folder.refusal(content)
    assert cause in str(error)
    assert error.line == line


def test_all_rows_as_one_trace(folder):
    content = "peer,input,output\np,a,0\nq,a,0\np,b,1\n"
    assert observed(folder.read(content, trace="none")) == mealy("a/0 a/0 b/1")


def test_each_files_traces_are_its_own(folder):
    def log(name, step):
        return folder.write(f"case,step,input,output\n1,{step},a,0\n1,{step + 1},{name},1\n", name)

    assert observed(read_traces([log("x", 1), log("y", 1)])) == mealy("a/0 x/1", "a/0 y/1")
    with pytest.raises(InputError, match=r"y:2: this trace seems to go on from .*x"):
        read_traces([log("x", 1), log("y", 3)])
