"""Sends a mail by STARTTLS and a webhook by HTTPS, and checks both certificates. $BUG plants one."""

import os
import smtplib
import ssl
import urllib.request

BUG = os.environ.get("BUG", "")
trust = ssl.create_default_context(cafile=None if "distrust" in BUG else os.environ["YARDSTICK_CA_FILE"])
trust.verify_flags |= ssl.VERIFY_X509_STRICT

with smtplib.SMTP(os.environ["YARDSTICK_SMTP_HOST"], int(os.environ["YARDSTICK_SMTP_PORT"])) as mail:
    if "early-login" in BUG:
        mail.login("shop", "any")
    if "plain" not in BUG:
        mail.starttls(context=trust)
    mail.login("shop", "any")
    mail.sendmail("shop@example.test", ["ann@example.test"], "Subject: Shipped\r\n\r\nIt is on its way.")
urllib.request.urlopen(os.environ["YARDSTICK_SINK_URL"] + "/hook", b"state=shipped", context=trust)
