# Build from the repository's root: docker build -f deploy/Dockerfile -t likewire:local .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY docs/credits.md docs/
COPY shared shared
COPY services services
RUN python -m venv /opt/likewire && /opt/likewire/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --system --uid 10001 --no-create-home likewire && install -d -m 700 -o likewire /data
COPY --from=build /opt/likewire /opt/likewire
ENV PATH=/opt/likewire/bin:$PATH LIKEWIRE_DATA=/data NUMBA_CACHE_DIR=/tmp/numba
USER 10001
VOLUME /data
EXPOSE 8742
CMD ["likewire", "serve", "--host", "0.0.0.0"]
