# Gloo Edge reports for each installation. A state is a word, or its number: 1 is Accepted.
- apiVersion: gloo.solo.io/v1
  kinds: [Upstream, UpstreamGroup, Proxy]
  current: &accepted |-
    has(status.statuses)
      ? size(status.statuses) > 0 && status.statuses.all(key, status.statuses[key].state in ['Accepted', 1])
      : status.state in ['Accepted', 1]
- apiVersion: gateway.solo.io/v1
  kinds: [Gateway, VirtualService, RouteTable]
  current: *accepted
