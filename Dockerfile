ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /opt/stakebook
COPY requirements.lock /source/
RUN /opt/stakebook/bin/pip install --no-deps --requirement /source/requirements.lock
COPY . /source
RUN /opt/stakebook/bin/pip install --no-deps /source

FROM ${BASE_IMAGE}
# There is no VOLUME line: an anonymous volume would pass for a real one, and be lost with its container.
RUN useradd --uid 10001 --create-home stakebook && install -d -o stakebook -g stakebook /data
COPY --from=build /opt/stakebook /opt/stakebook
ENV PATH=/opt/stakebook/bin:$PATH XDG_DATA_HOME=/data TRADER_HOST=0.0.0.0 STAKEBOOK_IMAGE=1
USER 10001:10001
WORKDIR /home/stakebook
EXPOSE 8000
CMD ["trader", "start"]
