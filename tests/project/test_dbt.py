"""A project of dbt's, with dbt itself: its review, and the unit tests that `gen` writes for it."""

import contextlib
import json
import os
import time
from pathlib import Path
from urllib.parse import urlsplit

from harness import (PROGRAM, Server, call, commit_all, edit, folder, must, run_all, runner,
                     tests_in)

FILES = {
    ".gitignore": "target\nlogs\n.user.yml\n",
    "dbt_project.yml": "name: shop\nversion: '1.0'\nprofile: shop\n",
    "seeds/customers.csv": "id,name\n1,a\n2,b\n",
    "models/schema.yml": """
version: 2
sources:
  - name: raw
    tables:
      - name: sales
        columns:
          - {name: id, data_type: integer, data_tests: [unique, not_null]}
          - {name: customer, data_type: integer}
          - {name: cents, data_type: integer}
          - {name: tags, data_type: 'text[]'}
""",
    "macros/euros.sql": "{% macro euros(cents) %}{{ cents }} / 100{% endmacro %}",
    "models/paid.sql": """{{ config(materialized='ephemeral') }}
select id, customer, {{ euros('cents') }} as euros
from {{ source('raw', 'sales') }}
where cents > 0
""",
    "models/totals.sql": """select c.name, count(p.id) as sales, max(p.euros) as most
from {{ ref('customers') }} as c
left join {{ ref('paid') }} as p on p.customer = c.id
group by c.name
""",
    "models/history.sql": """{{ config(materialized='incremental') }}
select id, cents, tags from {{ source('raw', 'sales') }}
{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}
""",
}
ENV = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_USE_COLORS": "false",
       "PATH": f"{Path(runner('dbt')).parent}:{os.environ['PATH']}"}
NO_DBT = {"PATH": "/usr/bin:/bin"}


@contextlib.contextmanager
def shop():
    with folder(FILES) as here:
        commit_all(here)
        yield here


def write_profile(here, server):
    url = urlsplit(server.address)
    (here / "profiles.yml").write_text(json.dumps({"shop": {"target": "it", "outputs": {"it": {
        "type": "postgres", "host": url.hostname, "port": url.port, "user": url.username,
        "password": url.password, "dbname": "postgres", "schema": "marts"}}}}))


def review(here, *flags):
    status, output = call(here, PROGRAM, "review", "--format", "json", "--timeout", 200, *flags,
                          env=ENV)
    assert status in (0, 1), output
    return {statement["name"]: statement for statement in json.loads(output)["statements"]}


def test_a_changed_macro_changes_its_models_and_the_folder_is_untouched():
    with shop() as here:
        edit(here / "macros/euros.sql", "/ 100", "/ 10")
        edit(here / "models/history.sql", "id > (", "id >= (")
        changes = {name: it["change"] for name, it in review(here, "--base", "HEAD").items()}
        assert changes == {"history": "unknown", "paid": "differ", "totals": "unchanged"}, changes
        assert must(here, "git", "status", "--porcelain", "--ignored").count("\n") == 2


def test_a_finding_points_into_the_template():
    with shop() as here:
        edit(here / "models/paid.sql", "cents > 0", "cents = null")
        (finding,) = review(here)["paid"]["findings"]
        assert (finding["line"], finding["column"], finding["fragment"]) == (4, 7, "cents = null")


def test_a_stored_manifest_serves_until_a_setting_is_edited():
    with shop() as here, Server("postgres") as server:
        write_profile(here, server)
        must(here, "dbt", "compile", env=ENV)
        assert "3 statements" in must(here, PROGRAM, "review", env=NO_DBT)
        for name in ("paid", "totals"):
            (here / f"models/{name}.sql").unlink()
        must(here, "dbt", "parse", env=ENV)
        assert "1 statement" in must(here, PROGRAM, "review", env=NO_DBT)
        os.utime(here / "dbt_project.yml", (0, time.time() + 60))
        status, output = call(here, PROGRAM, "review", env=NO_DBT)
        assert status == 2 and "no up-to-date manifest" in output, output


def test_unit_tests_pass_in_dbt_until_a_model_is_edited():
    with shop() as here, Server("postgres") as server:
        write_profile(here, server)
        server.sql("CREATE SCHEMA raw;"
                   "CREATE TABLE raw.sales (id int, customer int, cents int, tags text[])")
        must(here, "dbt", "build", env=ENV)
        must(here, "dbt", "docs", "generate", env=ENV)
        must(here, PROGRAM, "gen", ".", "--format", "dbt", "-o", "models/tests", "--timeout", 200)
        unit_tests = ["dbt", "test", "--select", "test_type:unit"]
        output = must(here, *unit_tests, env=ENV)
        assert all(f"PASS {model}::" in output for model in ("paid", "totals", "history")), output
        edit(here / "models/paid.sql", "cents > 0", "cents >= 0")
        edit(here / "models/totals.sql", "left join", "join")
        edit(here / "models/history.sql", "id > (", "id >= (")
        _, output = call(here, *unit_tests, env=ENV)
        assert all(f"FAIL 1 {model}::" in output for model in ("paid", "totals", "history")), output


run_all(tests_in(globals()))
