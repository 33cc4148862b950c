import { Website } from '@spider-rs/spider-rs';

await new Website(process.argv[2]).withSubdomains(false).withTld(false).build().crawl();
