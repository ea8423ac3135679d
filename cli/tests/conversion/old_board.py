"""A unittest suite for the demo's app, whose tests share one browser."""

import os
import unittest
from urllib.parse import urlencode
from urllib.request import urlopen

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

APP = "http://board.test:8080"


class Board(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.driver = webdriver.Chrome()
        cls.addClassCleanup(cls.driver.quit)

    def run(self, result):
        before = len(result.failures + result.errors)
        super().run(result)
        passed = len(result.failures + result.errors) == before
        urlopen(os.environ["YARDSTICK_TEST_URL"], urlencode({"name": self._testMethodName, "outcome": passed}).encode())

    def find(self, css):
        return self.driver.find_element(By.CSS_SELECTOR, css)

    def wait_for_title(self, title):
        WebDriverWait(self.driver, 30, 0.05).until(lambda driver: driver.title == title)

    def test_1_add_a_task(self):
        self.driver.get(APP + "/login")
        self.find("#f_name").send_keys("bob")
        self.find("#f_password").send_keys("demo-bob-password")
        self.find("button").click()
        self.wait_for_title("Projects")
        self.driver.get(APP + "/board/1")
        self.driver.find_element(By.LINK_TEXT, "New task").click()
        self.find("#f_title").send_keys("Book the venue")
        Select(self.find("select")).select_by_visible_text("High")
        self.find("button").click()
        self.wait_for_title("Book the venue")
        address = self.driver.current_url
        self.assertTrue(address.startswith(APP))
        self.driver.get(APP + "/")
        self.driver.get(address)
        self.assertEqual(self.find("[role=heading]").text, "Book the venue")

    def test_2_filter(self):
        self.driver.get(APP + "/board/1")
        audit = self.driver.find_element(By.LINK_TEXT, "Audit pages")
        self.assertTrue(audit.is_displayed())
        self.find("#q").send_keys("footer")
        self.assertFalse(audit.is_displayed())
        self.assertEqual(self.driver.execute_script("return typeof doFilter"), "function")

    def test_3_is_broken(self):
        self.driver.get(APP + "/")
        self.assertEqual(self.driver.title, "Dashboard")


unittest.main()
