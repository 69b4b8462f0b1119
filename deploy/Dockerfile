FROM node:24.19.0-bookworm-slim AS build
# better-sqlite3 is compiled where no prebuilt binary can be fetched.
RUN apt-get update && apt-get install -y --no-install-recommends python3 make g++
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
COPY exporter exporter
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24.19.0-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY docs/runbooks docs/runbooks
USER node
ENTRYPOINT ["node", "/app/dist/exporter/main.js"]
