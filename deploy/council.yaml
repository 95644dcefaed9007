# Council's config file under Compose. See docs/deploying.md, and docs/models.md for providers.
budget_ceiling:
  max_cost_usd: 25

webhooks:
  hosts: []
