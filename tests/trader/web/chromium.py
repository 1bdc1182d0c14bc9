"""What the tests in a browser share."""

FAULTS = """() => [
    ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
    ...[...document.querySelectorAll(".scroll")]
        .filter(table => table.scrollWidth > table.clientWidth + 1).map(table => table.ariaLabel),
    ...[...document.images].filter(image => !image.naturalWidth).map(image => image.src),
]"""


def opened(browser, complaints, width=1280, scheme="light"):
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.set_default_timeout(90_000)
    page.on("console", lambda message: complaints.append(message.text))
    return page
