import os
import sys
from urllib.parse import urljoin

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

SEED = sys.argv[1]
ROOT = urljoin(SEED, "/")
LINKS = LinkExtractor(tags=["a"], deny_extensions=[])


class Site(Spider):
    name = "site"

    async def start(self):
        yield Request(SEED)

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            for link in LINKS.extract_links(response):
                if link.url.startswith(ROOT):
                    yield Request(link.url)


PACE = {"CONCURRENT_REQUESTS": 16, "CONCURRENT_REQUESTS_PER_DOMAIN": 16, "DOWNLOAD_DELAY": 0}

process = CrawlerProcess(
    {
        **({} if "AT_DEFAULTS" in os.environ else PACE),
        "LOG_ENABLED": False,
        "LOG_LEVEL": "CRITICAL",
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
