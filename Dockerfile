# Not Alpine: Temporal's worker needs glibc.
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm run setup && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
# Temporal's native client takes its trusted roots from the system.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner node --group node --mode 700 /data
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
ENV COUNCIL_DATA_DIR=/data COUNCIL_CACHE_DIR=/data/cache
USER node
EXPOSE 8787
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
