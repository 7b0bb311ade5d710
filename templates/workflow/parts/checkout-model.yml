<% if installs_git %>
      - name: Install git, without which the checkout has no history
        run: |
          if command -v apt-get; then
            apt-get update && apt-get install -y --no-install-recommends ca-certificates git<< " git-lfs" if lfs else "" >>
          else
            dnf install -y git<< " git-lfs" if lfs else "" >>
          fi
<% endif %>
<% include "parts/checkout.yml" %>
<% if runs_base %>
          fetch-depth: 0 # for the base commit, since no token is kept to fetch it
<% endif %>
<% if submodules %>
          submodules: recursive # CHOOSE: private ones need a `token` that can read them
<% endif %>
<% if lfs %>
          lfs: true
<% if runs_base %>
      - name: Fetch the base's LFS files
        env:
          BASE: ${{ github.event_name == 'push' && github.event.before || github.event.merge_group.base_sha }}
          TOKEN: ${{ github.token }}
        run: |
<% if container %>
          git config --global --add safe.directory "$PWD"
<% endif %>
          base=$(git rev-parse -q --verify "$BASE^{commit}" || git rev-parse -q --verify HEAD^) || exit 0
          helper="!f() { echo username=x-access-token; echo password=\$TOKEN; }; f"
          git -c credential.helper= -c credential.helper="$helper" lfs fetch origin "$base"
<% endif %>
<% endif %>
