<% extends "parts/layout.yml" %>
<% block jobs %>
<% include "parts/gpu-job.yml" %>
        env:
          PYTEST_ADDOPTS: --junitxml=junit.xml # CHOOSE: add `-m gpu` if you mark your GPU tests
        with:
<% include "parts/eval-inputs.yml" %>
          # baseline: tests/gpu-baseline.json # CHOOSE: with one, only new failures count
<% include "parts/against-input.yml" %>
<% include "parts/keep.yml" %>
<% endblock %>
