# The TLS proxy, set up to run without root.
FROM caddy:2.11 AS proxy
COPY deploy/Caddyfile /etc/caddy/Caddyfile
RUN mkdir -p /data/caddy /config/caddy && chown -R nobody /data /config
USER nobody

# The site, the workers and the scheduler.
FROM python:3.11-slim AS gazeweb
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
COPY requirements.txt /source/
RUN pip install --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source && gazeweb networks /opt/networks && rm -r /source \
    && useradd --create-home --uid 1000 gazeweb && install -d -o gazeweb -m 700 /data /backups
ENV GAZEWEB_HOME=/data GAZEWEB_MODELS=/opt/networks NUMBA_CACHE_DIR=/data/kernels
USER gazeweb
WORKDIR /data
CMD ["gazeweb", "--help"]
