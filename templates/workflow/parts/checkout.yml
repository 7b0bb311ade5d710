      - uses: << uses.checkout >>
        with:
          persist-credentials: false
<% if history | default(false) %>
          fetch-depth: 0 # the base commit must be here, since no token is kept to fetch it
<% endif %>
